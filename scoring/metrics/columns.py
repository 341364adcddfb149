"""The scores word by word, as ranking images needs them, with the ignored pairs taken out."""

from collections.abc import Callable
from itertools import chain
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ..benchmarks.model import ImagesByWord, Indices
from ..predictions import Pairs
from .parallel import share_out, thread_count

# Columns are copied out a strip at a time, wide enough for the processor to fetch a row ahead.
MIN_STRIP_CELLS = 1 << 18
MIN_STRIP_ROW_BYTES = 384
TILE_IMAGES = 512

T = TypeVar("T")
Strip = NDArray[np.floating]
"""Words × images, for some evaluated words in a row. Ignored pairs are −inf."""


def map_strips(
    scores: NDArray[np.floating], ignored: ImagesByWord, function: Callable[[int, Strip], T]
) -> list[T]:
    """What `function` makes of each strip, in the words' order.

    It is given the strip's first word and the strip, which it may overwrite.
    """
    columns, images = ignored.columns, len(scores)
    threads = thread_count(scores.size)
    narrowest = max(MIN_STRIP_ROW_BYTES // scores.itemsize, MIN_STRIP_CELLS // images)
    # The same number of equally wide strips for each thread.
    strips = threads * max(1, round(len(columns) / narrowest / threads))
    strip_words = -(-len(columns) // strips)

    def work(firsts: range) -> list[T]:
        results, buffer = [], np.empty((strip_words, images), scores.dtype)
        for first in firsts:
            strip = buffer[: len(columns) - first]
            _transpose(scores, columns[first : first + len(strip)], strip)
            pairs = slice(ignored.starts[first], ignored.starts[first + len(strip)])
            strip[ignored.words[pairs] - first, ignored.rows[pairs]] = -np.inf
            results.append(function(first, strip))
        return results

    return list(chain(*share_out(work, range(0, len(columns), strip_words), scores.size)))


def pairs_by_word(pairs: Pairs, ignored: ImagesByWord) -> tuple[Pairs, Indices]:
    """The evaluated words' pairs above the fill, sorted by word, and where each word's begin."""
    counted = np.isin(pairs.columns, ignored.columns, kind="table") & (pairs.values > pairs.fill)
    found = pairs.find(*ignored.cells)
    counted[found[found >= 0]] = False
    kept = pairs.where(pairs.order_by_column[counted[pairs.order_by_column]])
    return kept, np.append(kept.columns.searchsorted(ignored.columns), len(kept.columns))


def _transpose(scores: NDArray[np.floating], columns: Indices, strip: Strip) -> None:
    adjacent = columns[-1] - columns[0] == len(columns) - 1
    chosen = slice(columns[0], columns[-1] + 1) if adjacent else columns
    # In tiles, so that each cache line of a row-major matrix is fetched once and not once for each word.
    height = len(scores) if scores.flags.f_contiguous else TILE_IMAGES
    for top in range(0, len(scores), height):
        strip[:, top : top + height] = scores[top : top + height, chosen].T
