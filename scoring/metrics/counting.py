"""How many of a word's scores beat each of its few relevant ones, with hardly any sorting.

The scores are dealt into ordered buckets. A bucket without a relevant score is only counted; the scores
in the others, a few in a hundred, are sorted and compared exactly. Where the buckets' edges lie affects
the speed alone, never a count.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..benchmark import Indices

Scores = NDArray[np.floating]

SCORES_PER_BUCKET = 4


def count_higher(block: Scores, word: Indices, image: Indices) -> tuple[Indices, Indices]:
    """For each relevant pair in a words × images block: the images that score higher, and at least as high.

    The pairs are sorted by word, and every word has one. The counts of a word come in no set order.
    """
    wanted = block[word, image]
    # A word's lowest relevant score is counted directly: it often ties with most images, at 0 or −inf.
    lowest = np.minimum.reduceat(wanted, _starts(word, len(block))[:-1])
    higher = _count_true(block > lowest[:, None])[word]
    at_least = _count_true(block >= lowest[:, None])[word]
    if len(rest := np.flatnonzero(wanted > lowest[word])):
        higher[rest], at_least[rest] = _count_in_buckets(block, word[rest], image[rest], wanted[rest])
    return higher, at_least


def _count_in_buckets(
    block: Scores, word: Indices, image: Indices, wanted: Scores
) -> tuple[Indices, Indices]:
    words, images = block.shape
    buckets = images // SCORES_PER_BUCKET + 4
    bucket = _deal(block, word, wanted, buckets)
    own_bucket = np.sort(bucket[word, image])
    is_kept = np.zeros(words * buckets, bool)
    is_kept[own_bucket] = True
    keep = is_kept.take(bucket)
    kept = block.compress(keep.ravel())

    # Of a word's images, take away those in lower dropped buckets, then the kept ones that are not higher.
    # Both running counts start at the block's first word, so earlier words cancel out.
    dropped = np.bincount(bucket.ravel())
    dropped[own_bucket] = 0
    remaining = (word + 1) * images - dropped.cumsum()[own_bucket]
    kept_starts = np.concatenate([[0], _count_true(keep).cumsum()])
    remaining -= kept_starts[word]
    no_higher, lower = np.empty((2, len(word)), np.intp)
    spans = zip(pairwise(_starts(word, words).tolist()), pairwise(kept_starts.tolist()), strict=True)
    for (first, last), (start, stop) in spans:
        if first < last:
            values, targets = kept[start:stop], wanted[first:last]
            values.sort()
            targets.sort()
            no_higher[first:last] = values.searchsorted(targets, "right")
            lower[first:last] = values.searchsorted(targets)
    return remaining - no_higher, remaining - lower


def _deal(block: Scores, word: Indices, wanted: Scores, buckets: int) -> Indices:
    """Each score's bucket, numbered on from word to word. A higher score never gets a lower bucket.

    Positive floats are in the order of their bit patterns, so the leading bits make a bucket's number.
    That spaces the buckets logarithmically, which suits probabilities. Scores that may be negative are
    first moved into one octave, where the spacing is even.
    """
    low, high = np.full(len(block), np.inf), np.full(len(block), -np.inf)
    np.minimum.at(low, word, wanted.astype(np.float64))
    np.maximum.at(high, word, wanted.astype(np.float64))
    with np.errstate(over="ignore", invalid="ignore"):
        offset = np.where(low > 0, 0, np.nan_to_num(np.where(high > low, high - low, 1) - low))
        first, last = (np.maximum(end + offset, 0).view(np.int64) for end in (low, np.maximum(low, high)))
        bits = (block + offset[:, None]).view(np.int64)
    # One bucket at each end is left for the scores outside the relevant ones' range.
    shift = np.frexp((last - first) // (buckets - 3))[1].astype(np.int64)
    base = np.maximum((first >> shift) - 1, 0)[:, None]
    bits >>= shift[:, None]
    bits.clip(base, base + buckets - 1, out=bits)
    bits += buckets * np.arange(len(block))[:, None] - base
    return bits


def _starts(word: Indices, words: int) -> Indices:
    return word.searchsorted(np.arange(words + 1))


def _count_true(rows: NDArray[np.bool_]) -> Indices:
    """Several times as fast as `rows.sum(axis=1)`."""
    return np.bitwise_count(np.packbits(rows, axis=1)).sum(axis=1, dtype=np.intp)
