"""How many of a word's scores beat each of its few relevant ones, with hardly any sorting.

The scores are dealt into ordered buckets. A bucket without a relevant score is only counted; the scores
in the others, a few in a hundred, are sorted and compared exactly. Where the buckets' edges lie affects
the speed alone, never a count.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..benchmarks.model import Indices

Scores = NDArray[np.floating]
Mask = NDArray[np.bool_]

SCORES_PER_BUCKET = 4
# Where fewer scores than this share matter at all, as with votes, sorting them beats dealing them.
SPARSE = 0.3


def count_higher(block: Scores, word: Indices, image: Indices) -> tuple[Indices, Indices]:
    """For each relevant pair in a words × images block: the images that score higher, and at least as high.

    The pairs are sorted by word, and every word has one. The counts of a word come in no set order.
    """
    wanted = block[word, image]
    # A word's lowest relevant score is counted directly: it often ties with most images, at 0 or −inf.
    lowest = np.minimum.reduceat(wanted, _starts(word, len(block))[:-1])
    is_above = block > lowest[:, None]
    above = _count_true(is_above)
    higher, at_least = above[word], _count_true(block >= lowest[:, None])[word]
    if len(rest := np.flatnonzero(wanted > lowest[word])):
        word, image, wanted = word[rest], image[rest], wanted[rest]
        if above.sum() < SPARSE * block.size:
            keep, dropped_higher = is_above, np.zeros(len(word), np.intp)
        else:
            keep, dropped_higher = _thin_out(block, word, image, wanted)
        higher[rest], at_least[rest] = dropped_higher + _count_among(block, keep, word, wanted)
    return higher, at_least


def _thin_out(block: Scores, word: Indices, image: Indices, wanted: Scores) -> tuple[Mask, Indices]:
    """Which scores share a bucket with a wanted one, and how many of the others are higher than each.

    Like `_count_among`, it takes each word's wanted scores from the lowest upwards.
    """
    words, images = block.shape
    buckets = images // SCORES_PER_BUCKET + 4
    bucket = _deal(block, word, wanted, buckets)
    own_bucket = np.sort(bucket[word, image])
    is_kept = np.zeros(words * buckets, bool)
    is_kept[own_bucket] = True
    dropped = np.bincount(bucket.ravel(), minlength=len(is_kept))
    dropped[own_bucket] = 0
    so_far = dropped.cumsum()
    return is_kept.take(bucket), so_far[(word + 1) * buckets - 1] - so_far[own_bucket]


def _count_among(block: Scores, keep: Mask, word: Indices, wanted: Scores) -> Indices:
    """From each word's lowest wanted score upwards: the kept ones that are higher, and at least as high."""
    kept, kept_counts = block.compress(keep.ravel()), _count_true(keep)
    places = np.empty((2, len(word)), np.intp)
    starts = [0, *kept_counts.cumsum().tolist()]
    spans = zip(pairwise(_starts(word, len(block)).tolist()), pairwise(starts), strict=True)
    for (first, last), (start, stop) in spans:
        if first < last:
            values, targets = kept[start:stop], wanted[first:last]
            values.sort()
            targets.sort()
            places[0, first:last] = values.searchsorted(targets, "right")
            places[1, first:last] = values.searchsorted(targets)
    return kept_counts[word] - places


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


def _count_true(rows: Mask) -> Indices:
    """Several times as fast as `rows.sum(axis=1)`."""
    return np.bitwise_count(np.packbits(rows, axis=1)).sum(axis=1, dtype=np.intp)
