"""Where each word's relevant images rank among all images."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..benchmarks.model import Indices
from .choice import working_type
from .counting import count_higher
from .parallel import share_out

# Columns are copied out a strip at a time, wide enough to use whole cache lines, and counted in blocks.
BLOCK_CELLS = 1 << 19
MIN_STRIP_WORDS = 32
TILE_IMAGES = 1024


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
    images, dtype = len(scores), working_type(scores)
    word = np.repeat(np.arange(len(columns)), true_counts)
    starts = np.concatenate([[0], np.cumsum(true_counts)])
    above, at_least = np.empty((2, len(word)), np.intp)
    block_words = max(1, BLOCK_CELLS // images)
    strip_words = min(len(columns), max(MIN_STRIP_WORDS, block_words))

    def work(firsts: range) -> None:
        buffer = np.empty((strip_words, images), dtype)
        for first in firsts:
            strip = buffer[: len(columns) - first]
            _copy_columns(scores, columns[first : first + strip_words], strip)
            for row in range(0, len(strip), block_words):
                block, start = strip[row : row + block_words], first + row
                pairs = slice(starts[start], starts[start + len(block)])
                above[pairs], at_least[pairs] = count_higher(block, word[pairs] - start, relevant_rows[pairs])

    share_out(work, range(0, len(columns), strip_words), scores.size)
    shape = (len(columns), images, images + 1)
    groups, relevant = np.unique(np.ravel_multi_index((word, above, at_least), shape), return_counts=True)
    word, above, at_least = np.unravel_index(groups, shape)
    relevant_above = np.cumsum(relevant) - relevant - starts[word]
    return Ranking(images, true_counts, word, at_least - above, relevant, above, relevant_above)


def _copy_columns(scores: NDArray[np.floating], columns: Indices, strip: NDArray[np.floating]) -> None:
    adjacent = columns[-1] - columns[0] == len(columns) - 1
    chosen = slice(columns[0], columns[-1] + 1) if adjacent else columns
    # In tiles, so that each cache line of a row-major matrix is fetched once and not once for each word.
    height = len(scores) if scores.flags.f_contiguous else TILE_IMAGES
    for top in range(0, len(scores), height):
        strip[:, top : top + height] = scores[top : top + height, chosen].T
