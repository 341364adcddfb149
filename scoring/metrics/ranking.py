"""Where each word's relevant images rank among all images. Every protocol that ranks uses this one routine.

Each word's scores are sorted, which is much faster than sorting its images, and the relevant scores are then
looked up among them.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..benchmarks.model import ImagesByWord, Indices, Mask
from ..predictions import Pairs, Scores
from .columns import Strip, map_strips, pairs_by_word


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


class _Groups(NamedTuple):
    word: Indices
    size: Indices
    relevant: Indices
    above: Indices
    is_last: Mask
    """Whether no score of the word is lower."""


def rank_relevant(scores: Scores, relevant: ImagesByWord, ignored: ImagesByWord) -> Ranking:
    """Ranks the images for each evaluated word, leaving the ignored pairs out."""
    images = scores.shape[0]
    if isinstance(scores, Pairs):
        wanted, groups = _rank_pairs(scores, relevant, ignored)
    else:
        wanted, groups = _rank_matrix(scores, relevant, ignored)
    # The last place holds every image that is not above it: with the pairs left out, without the ignored.
    last = np.flatnonzero(groups.is_last)
    groups.size[last] = images - ignored.counts[groups.word[last]] - groups.above[last]
    return Ranking(
        images=images,
        true_counts=relevant.counts,
        relevant_scores=wanted,
        word=groups.word,
        size=groups.size,
        relevant=groups.relevant,
        above=groups.above,
        relevant_above=relevant.starts[1:][groups.word] - groups.relevant.cumsum(),
    )


def _rank_matrix(
    scores: NDArray[np.floating], relevant: ImagesByWord, ignored: ImagesByWord
) -> tuple[NDArray[np.floating], _Groups]:
    images, wanted = len(scores), np.empty(len(relevant.rows), scores.dtype)

    def rank_strip(first: int, strip: Strip) -> _Groups:
        starts = relevant.starts[first : first + len(strip) + 1]
        pairs = slice(starts[0], starts[-1])
        word = relevant.words[pairs] - first
        wanted[pairs] = strip.take(word * images + relevant.rows[pairs])
        # Scores below a word's lowest relevant one change no rank, and they sort faster if they are equal.
        lowest = np.minimum.reduceat(wanted[pairs], starts[:-1] - starts[0])
        strip.clip(_just_below(lowest)[:, None], np.inf, out=strip)
        strip.sort()
        groups = _find_groups(strip.ravel(), np.arange(len(strip) + 1) * images, word, wanted[pairs])
        return groups._replace(word=groups.word + first)

    return wanted, _Groups(*map(np.concatenate, zip(*map_strips(scores, ignored, rank_strip), strict=True)))


def _rank_pairs(
    scores: Pairs, relevant: ImagesByWord, ignored: ImagesByWord
) -> tuple[NDArray[np.floating], _Groups]:
    wanted = scores[relevant.cells]
    kept, edges = pairs_by_word(scores, ignored)
    # One score for each word stands for all its pairs that are left out.
    ordered, edges = np.insert(kept.values, edges[:-1], scores.fill), edges + np.arange(len(edges))
    for start, stop in pairwise(edges.tolist()):
        ordered[start:stop].sort()
    return wanted, _find_groups(ordered, edges, relevant.words, wanted)


def _find_groups(
    ordered: NDArray[np.floating], edges: Indices, word: Indices, wanted: NDArray[np.floating]
) -> _Groups:
    """`ordered` has each word's scores in rising order, between its `edges`. They include the wanted ones."""
    # Sorting moves a place only among those of its own word, so `word` still belongs to it.
    places = np.sort(_search(ordered, edges, word, wanted, np.less))
    bounds = np.flatnonzero(np.concatenate([[True], places[1:] != places[:-1], [True]]))
    word, begins = word[bounds[:-1]], places[bounds[:-1]]
    values, ends, tops = ordered[begins], begins + 1, edges[1:][word]
    if len(tied := np.flatnonzero((ordered.take(ends, mode="clip") == values) & (ends < tops))):
        ends[tied] = _search(ordered, edges, word[tied], values[tied], np.less_equal)
    return _Groups(word, ends - begins, np.diff(bounds), tops - ends, begins == edges[word])


def _search(
    ordered: NDArray[np.floating],
    edges: Indices,
    word: Indices,
    wanted: NDArray[np.floating],
    precedes: np.ufunc,
) -> Indices:
    """For each wanted score, the first place among its word's scores that does not precede it.

    This is `searchsorted` for all words at once, as a binary search without branches.
    """
    places, lengths = edges[word], np.diff(edges)
    longest = int(lengths.max())
    left = longest if lengths.min() == longest else lengths[word]
    for _ in range((longest - 1).bit_length()):
        half = left >> 1
        places += half * precedes(ordered.take(places + half), wanted)
        left -= half
    return places + precedes(ordered.take(places), wanted)


def _just_below(values: NDArray[np.floating]) -> NDArray[np.floating]:
    # A denormal number would not do: some programs, such as PyTorch on request, have those count as 0.
    with np.errstate(over="ignore", under="ignore"):
        return np.nextafter(values, -np.inf) - np.finfo(values.dtype).smallest_normal
