"""Each image's five best words or categories."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..benchmarks.model import Indices
from ..predictions import TOP
from .parallel import share_out

NOTHING = -1
# A block is searched six times, so it should stay in the processor's cache.
BLOCK_BYTES = 1 << 19


@dataclass(frozen=True, eq=False)
class Choice:
    best: Indices
    """Images × 5 column numbers, best first; NOTHING where the scores run out."""
    short: NDArray[np.bool_]
    """The images that got fewer than five columns, though there were more to be had."""
    tied: NDArray[np.bool_]
    """The images whose fifth and sixth best scores are equal."""
    times_chosen: Indices
    """For each column, the number of images that got it."""


def working_type(scores: NDArray[np.floating]) -> np.dtype[np.floating]:
    """A type that holds the scores exactly and that NumPy has fast loops for."""
    return np.promote_types(scores.dtype, np.float32)


def choose_best(scores: NDArray[np.floating]) -> Choice:
    """Takes each row's maximum six times. `argmax` gives a tie to the first column, as the protocol does."""
    images, columns = scores.shape
    dtype = working_type(scores)
    best = np.empty((TOP + 1, images), np.intp)
    values = np.empty((TOP + 1, images), dtype)
    height = min(images, max(1, BLOCK_BYTES // (columns * dtype.itemsize)))

    def work(starts: range) -> None:
        buffer = np.empty((height, columns), dtype)
        cells = buffer.reshape(-1)
        row_offsets = np.arange(height) * columns
        for start in starts:
            rows = slice(start, start + height)
            block = buffer[: images - start]
            block[:] = scores[rows]
            for place in range(TOP + 1):
                taken = block.argmax(axis=1, out=best[place, rows]) + row_offsets[: len(block)]
                values[place, rows] = cells[taken]
                cells[taken] = -np.inf

    share_out(work, range(0, images, height), scores.size)
    missing = values == -np.inf
    best[missing] = NOTHING
    return Choice(
        best=best[:TOP].T,
        short=missing[min(TOP, columns) - 1],
        tied=(values[TOP - 1] == values[TOP]) & ~missing[TOP],
        times_chosen=np.bincount(best[:TOP][~missing[:TOP]], minlength=columns),
    )
