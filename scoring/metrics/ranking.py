"""Where each word's relevant images rank among all images. Every protocol that ranks uses this one routine.

Only the scores above a word's lowest relevant one can change a rank, so only those are sorted.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..benchmarks.model import ImagesByWord, Indices
from ..predictions import Pairs, Scores
from .columns import Strip, pairs_by_word, visit_strips

# A strip is searched a block of words at a time, small enough to stay in the processor's cache.
BLOCK_CELLS = 1 << 18


@dataclass(frozen=True, eq=False)
class Ranking:
    """Every group of equally scored images that holds a relevant one. An untied image is a group of one.

    The groups are sorted by word, and within a word from the lowest score upwards.
    """

    images: int
    true_counts: Indices
    """For each word, its number of relevant images."""
    relevant_scores: NDArray[np.floating]
    """The score of each relevant pair. The other arrays have one value for each group."""
    word: Indices
    size: Indices
    relevant: Indices
    above: Indices
    relevant_above: Indices


def rank_relevant(scores: Scores, relevant: ImagesByWord, ignored: ImagesByWord) -> Ranking:
    """Ranks the images for each evaluated word, leaving the ignored pairs out."""
    images = scores.shape[0]
    if isinstance(scores, Pairs):
        wanted, higher, at_least = _count_in_pairs(scores, relevant, ignored)
    else:
        wanted, higher, at_least = _count_in_matrix(scores, relevant, ignored)
    if len(ignored.rows):
        # They were counted among the images that tie for the last place.
        at_least = np.minimum(at_least, (images - ignored.counts)[relevant.words])
    is_first = np.ones(len(higher) + 1, bool)
    np.not_equal(higher[1:], higher[:-1], out=is_first[1:-1])
    is_first[relevant.starts] = True
    edges = np.flatnonzero(is_first)
    firsts, ends = edges[:-1], edges[1:]
    word, above = relevant.words[firsts], higher[firsts]
    return Ranking(
        images=images,
        true_counts=relevant.counts,
        relevant_scores=wanted,
        word=word,
        size=at_least[firsts] - above,
        relevant=ends - firsts,
        above=above,
        relevant_above=relevant.starts[1:][word] - ends,
    )


Counts = tuple[NDArray[np.floating], Indices, Indices]
"""The relevant scores, and what `_count_higher` says of them."""


def _count_in_matrix(scores: NDArray[np.floating], relevant: ImagesByWord, ignored: ImagesByWord) -> Counts:
    wanted = np.empty(len(relevant.rows), scores.dtype)
    higher, at_least = np.empty((2, len(wanted)), np.intp)

    def count_block(first: int, block: Strip) -> None:
        starts = relevant.starts[first : first + len(block) + 1]
        pairs, starts = slice(starts[0], starts[-1]), starts - starts[0]
        offsets = np.arange(len(block) + 1) * len(scores)
        wanted[pairs] = block.take(offsets[:-1].repeat(np.diff(starts)) + relevant.rows[pairs])
        # The lowest relevant score is counted and not sorted: it often ties with most images, at 0 or −inf.
        floor = np.minimum.reduceat(wanted[pairs], starts[:-1])
        above = np.flatnonzero(block > floor[:, None])
        reach_floor = np.bitwise_count(np.packbits(block >= floor[:, None], axis=1)).sum(
            axis=1, dtype=np.intp
        )
        higher[pairs], at_least[pairs] = _count_higher(
            block.take(above), above.searchsorted(offsets), wanted[pairs], starts, floor, reach_floor
        )

    def count_strip(first: int, strip: Strip) -> None:
        words = max(1, BLOCK_CELLS // len(scores))
        for word in range(0, len(strip), words):
            count_block(first + word, strip[word : word + words])

    visit_strips(scores, ignored, count_strip)
    return wanted, higher, at_least


def _count_in_pairs(scores: Pairs, relevant: ImagesByWord, ignored: ImagesByWord) -> Counts:
    wanted = scores[relevant.rows, relevant.columns[relevant.words]]
    kept, kept_starts = pairs_by_word(scores, ignored)
    floor, every_image = (np.full(len(relevant.columns), value) for value in (scores.fill, scores.shape[0]))
    return wanted, *_count_higher(kept.values, kept_starts, wanted, relevant.starts, floor, every_image)


def _count_higher(
    kept: NDArray[np.floating],
    kept_starts: Indices,
    wanted: NDArray[np.floating],
    starts: Indices,
    floor: NDArray[np.floating],
    reach_floor: Indices,
) -> tuple[Indices, Indices]:
    """For each word's wanted scores in rising order: how many scores are higher, and at least as high.

    `kept` has each word's scores above its `floor`, and is sorted in place. No wanted score is below the
    floor, and `reach_floor` says how many of the word's scores are at least as high as it.
    """
    wanted, counts = wanted.copy(), np.diff(starts)
    lower, not_higher = np.zeros((2, len(wanted)), np.intp)
    edges, kept_edges = starts.tolist(), kept_starts.tolist()
    for word in np.flatnonzero(np.maximum.reduceat(wanted, starts[:-1]) > floor).tolist():
        pairs = slice(edges[word], edges[word + 1])
        values, targets = kept[kept_edges[word] : kept_edges[word + 1]], wanted[pairs]
        values.sort()
        targets.sort()
        lower[pairs], not_higher[pairs] = values.searchsorted(targets), values.searchsorted(targets, "right")
    total = np.diff(kept_starts).repeat(counts)
    return total - not_higher, np.where(not_higher > 0, total - lower, reach_floor.repeat(counts))
