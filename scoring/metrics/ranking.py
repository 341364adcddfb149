"""Where each word's relevant images rank among all images. Every protocol that ranks uses this one routine.

Only the scores above a word's lowest relevant one can change a rank, so only those are sorted.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..benchmarks.model import ImagesByWord, Indices, Mask
from ..predictions import Pairs, Scores
from .columns import Block, pairs_by_word, visit_blocks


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
        # They were counted as scoring −inf, and so among the images that tie for the last place.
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

    def count(first: int, block: Block) -> None:
        starts = relevant.starts[first : first + len(block) + 1]
        pairs, starts = slice(starts[0], starts[-1]), starts - starts[0]
        wanted[pairs] = block.take((relevant.words[pairs] - first) * len(scores) + relevant.rows[pairs])
        floor = np.minimum.reduceat(wanted[pairs], starts[:-1])
        # The lowest relevant score is counted and not sorted: it often ties with most images, at 0 or −inf.
        is_above, reach_floor = block > floor[:, None], _count_true(block >= floor[:, None])
        kept_starts = np.concatenate([[0], _count_true(is_above).cumsum()])
        higher[pairs], at_least[pairs] = _count_higher(
            block.compress(is_above.ravel()), kept_starts, wanted[pairs], starts, reach_floor
        )

    visit_blocks(scores, ignored, count)
    return wanted, higher, at_least


def _count_in_pairs(scores: Pairs, relevant: ImagesByWord, ignored: ImagesByWord) -> Counts:
    wanted = scores[relevant.rows, relevant.columns[relevant.words]]
    kept, kept_starts = pairs_by_word(scores, ignored)
    every_image = np.full(len(relevant.columns), scores.shape[0])
    return wanted, *_count_higher(kept.values, kept_starts, wanted, relevant.starts, every_image)


def _count_higher(
    kept: NDArray[np.floating],
    kept_starts: Indices,
    wanted: NDArray[np.floating],
    starts: Indices,
    reach_floor: Indices,
) -> tuple[Indices, Indices]:
    """For each word's wanted scores in rising order: how many scores are higher, and at least as high.

    `kept` has each word's scores above some floor, and is sorted in place. No wanted score is below that
    floor, and `reach_floor` says how many of the word's scores are at least as high as it.
    """
    wanted, counts = wanted.copy(), np.diff(starts)
    lower, not_higher = np.empty((2, len(wanted)), np.intp)
    kept_edges, edges = kept_starts.tolist(), starts.tolist()
    for start, stop, first, last in zip(kept_edges, kept_edges[1:], edges, edges[1:], strict=False):
        values, targets = kept[start:stop], wanted[first:last]
        values.sort()
        targets.sort()
        lower[first:last] = values.searchsorted(targets)
        not_higher[first:last] = values.searchsorted(targets, "right")
    total = np.repeat(np.diff(kept_starts), counts)
    return total - not_higher, np.where(not_higher > 0, total - lower, np.repeat(reach_floor, counts))


def _count_true(rows: Mask) -> Indices:
    """Several times as fast as `rows.sum(axis=1)` on long rows."""
    return np.bitwise_count(np.packbits(rows, axis=1)).sum(axis=1, dtype=np.intp)  # type: ignore[no-any-return]
