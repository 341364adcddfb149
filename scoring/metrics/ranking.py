"""Where each word's relevant images rank among all images.

Nothing is argsorted: a word's scores are sorted as plain values, which NumPy does with vector
instructions, and the few relevant scores are then looked up among them.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..benchmark import Indices
from .choice import working_type
from .parallel import share_out

STRIP_BYTES = 1 << 22
MIN_STRIP_WORDS = 16
TILE_IMAGES = 512


@dataclass(frozen=True, eq=False)
class Ranking:
    """Every group of equally scored images that holds a relevant one. An untied image is a group of one."""

    images: int
    true_counts: Indices
    """For each word, its number of relevant images. The other arrays have one value for each group."""
    word: Indices
    size: Indices
    relevant: Indices
    above: Indices
    relevant_above: Indices


def rank_relevant(
    scores: NDArray[np.floating], columns: Indices, relevant_rows: Indices, true_counts: Indices
) -> Ranking:
    """Ranks images for the ascending `columns`; `relevant_rows` lists their relevant images, word by word."""
    images = len(scores)
    word = np.repeat(np.arange(len(columns)), true_counts)
    ends = np.cumsum(true_counts)
    lower, not_higher = _count_lower(scores, columns, relevant_rows, [0, *ends.tolist()])
    first = np.flatnonzero(np.diff(word * images + lower, prepend=-1))
    relevant = np.diff(first, append=len(word))
    return Ranking(
        images=images,
        true_counts=true_counts,
        word=word[first],
        size=not_higher[first] - lower[first],
        relevant=relevant,
        above=images - not_higher[first],
        relevant_above=ends[word[first]] - first - relevant,
    )


def _count_lower(
    scores: NDArray[np.floating], columns: Indices, relevant_rows: Indices, bounds: list[int]
) -> tuple[Indices, Indices]:
    """For each word's relevant scores in ascending order: how many images score lower, and no higher."""
    images, dtype = len(scores), working_type(scores)
    lower, not_higher = np.empty((2, len(relevant_rows)), np.intp)
    width = min(len(columns), max(MIN_STRIP_WORDS, STRIP_BYTES // (images * dtype.itemsize)))

    def work(starts: range) -> None:
        buffer = np.empty((width, images), dtype)
        for start in starts:
            strip = buffer[: len(columns) - start]
            _copy_columns(scores, columns[start : start + width], strip)
            for word, values in enumerate(strip, start):
                pairs = slice(bounds[word], bounds[word + 1])
                wanted = values[relevant_rows[pairs]]
                wanted.sort()
                values.sort()
                lower[pairs] = values.searchsorted(wanted)
                not_higher[pairs] = values.searchsorted(wanted, "right")

    share_out(work, range(0, len(columns), width), scores.size)
    return lower, not_higher


def _copy_columns(scores: NDArray[np.floating], columns: Indices, strip: NDArray[np.floating]) -> None:
    adjacent = columns[-1] - columns[0] == len(columns) - 1
    chosen = slice(columns[0], columns[-1] + 1) if adjacent else columns
    # In tiles, so that each cache line of a row-major matrix is fetched once and not once for each word.
    height = len(scores) if scores.flags.f_contiguous else TILE_IMAGES
    for top in range(0, len(scores), height):
        strip[:, top : top + height] = scores[top : top + height, chosen].T
