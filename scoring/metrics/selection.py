"""Which words each image is given: its few best ones, or those that reach a threshold."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..benchmarks.model import Indices, Mask
from ..predictions import Pairs, Scores
from .family import Floats
from .parallel import map_rows, share_out

NOTHING = -1
# A block is searched once for each place, so it should stay in the processor's cache.
BLOCK_BYTES = 1 << 19
# `argmax` pays a fixed price for each row. Up to this width, whole columns at a time are faster.
NARROW = 128


class Selection(ABC):
    """A set of cells of an images × columns matrix. Each subclass stores it in the way that is cheapest."""

    @abstractmethod
    def has(self, rows: Indices, columns: Indices) -> Mask:
        """Whether each of these cells is in the set."""

    @cached_property
    @abstractmethod
    def counts(self) -> Indices:
        """For each column, the number of images that are given it."""

    @abstractmethod
    def sums(self, weights: Floats) -> Floats:
        """For each image, the total weight of its columns."""

    @abstractmethod
    def pairs(self) -> Pairs:
        """The cells with their scores, in any order."""

    @abstractmethod
    def best(self, places: int) -> "Selection":
        """Each image's best few of these cells."""


@dataclass(frozen=True, eq=False)
class Choice(Selection):
    """Each image's few best columns."""

    columns: Indices
    """Places × images, best first; NOTHING where an image's scores run out."""
    values: NDArray[np.floating]
    """The scores of those columns; −inf where there is none."""
    width: int

    def has(self, rows: Indices, columns: Indices) -> Mask:
        return np.logical_or.reduce([place[rows] == columns for place in self.columns])

    @cached_property
    def counts(self) -> Indices:
        return np.bincount(self.columns[self.columns != NOTHING], minlength=self.width)

    def sums(self, weights: Floats) -> Floats:
        return np.append(weights, 0)[self.columns].sum(axis=0)

    def pairs(self) -> Pairs:
        filled = self.columns != NOTHING
        shape = self.columns.shape[1], self.width
        return Pairs(shape, np.nonzero(filled)[1], self.columns[filled], self.values[filled])

    def best(self, places: int) -> "Choice":
        return Choice(self.columns[:places], self.values[:places], self.width)


@dataclass(frozen=True, eq=False)
class _DenseSelection(Selection):
    scores: NDArray[np.floating]
    given: Mask

    def has(self, rows: Indices, columns: Indices) -> Mask:
        row_step, column_step = self.given.strides
        return self.given.ravel("K").take(rows * row_step + columns * column_step)

    @cached_property
    def counts(self) -> Indices:
        return _count_true(self.given, axis=0)

    def sums(self, weights: Floats) -> Floats:
        return np.einsum("ij,j->i", self.given, weights)

    def pairs(self) -> Pairs:
        rows, columns = np.nonzero(self.given)
        return Pairs((self.given.shape[0], self.given.shape[1]), rows, columns, self.scores[rows, columns])

    def best(self, places: int) -> Selection:
        # Most images have no more columns than that, and need no search.
        crowded = np.flatnonzero(_count_true(self.given, axis=1) > places)
        given = self.given.copy(order="K")
        given[crowded] = False
        given[crowded, _best_in_matrix(self.scores, places, crowded)[0]] = True
        return _DenseSelection(self.scores, given)


@dataclass(frozen=True, eq=False)
class _SparseSelection(Selection):
    given: Pairs

    def has(self, rows: Indices, columns: Indices) -> Mask:
        return self.given.find(rows, columns) >= 0

    @cached_property
    def counts(self) -> Indices:
        return np.bincount(self.given.columns, minlength=self.given.shape[1])

    def sums(self, weights: Floats) -> Floats:
        return add_up(self.given.rows, weights[self.given.columns], self.given.shape[0])

    def pairs(self) -> Pairs:
        return self.given

    def best(self, places: int) -> Selection:
        return choose_best(self.given, places)


@dataclass(frozen=True, eq=False)
class _EveryCell(Selection):
    """All of a sparse matrix, whose pairs that are left out reach the threshold too."""

    scores: Pairs

    def has(self, rows: Indices, columns: Indices) -> Mask:
        return np.ones(len(rows), bool)

    @cached_property
    def counts(self) -> Indices:
        return np.full(self.scores.shape[1], self.scores.shape[0])

    def sums(self, weights: Floats) -> Floats:
        return np.full(self.scores.shape[0], weights.sum())

    def pairs(self) -> Pairs:
        return _stored_in_full(self.scores, self.scores.shape[1])

    def best(self, places: int) -> Selection:
        return choose_best(self.scores, places)


def choose_best(scores: Scores, places: int) -> Choice:
    """Each image's highest scoring columns. A tie goes to the first column, and −inf is never chosen."""
    if isinstance(scores, Pairs):
        columns, values = _best_in_pairs(scores, places)
    else:
        columns, values = _best_in_matrix(scores, places)
    columns[values == -np.inf] = NOTHING
    return Choice(columns, values, scores.shape[1])


def select_at_least(scores: Scores, threshold: float) -> Selection:
    """The cells whose score is at least the threshold, compared exactly."""
    if not isinstance(scores, Pairs):
        least, reach = _round_up(threshold, scores), np.empty_like(scores, bool)
        map_rows(lambda rows: np.greater_equal(scores[rows], least, out=reach[rows]), scores)
        return _DenseSelection(scores, reach)
    if scores.fill >= threshold:
        return _EveryCell(scores)
    given = scores.where(scores.values >= _round_up(threshold, scores.values))
    return _SparseSelection(replace(given, fill=-np.inf))


def add_up(places: Indices, weights: Floats, length: int) -> Floats:
    """The total of the weights at each place."""
    return np.bincount(places, weights, length).astype(np.float64, copy=False)


def _round_up(threshold: float, scores: NDArray[np.floating]) -> np.floating:
    """The lowest number of the scores' type that reaches the threshold: float32's 0.7 is below 0.7."""
    with np.errstate(over="ignore"):
        nearest = scores.dtype.type(threshold)
    return nearest if float(nearest) >= threshold else np.nextafter(nearest, scores.dtype.type(np.inf))


def _best_in_matrix(
    scores: NDArray[np.floating], places: int, rows: Indices | None = None
) -> tuple[Indices, NDArray[np.floating]]:
    """Takes the maximum of all rows, or of the given ones, once for each place."""
    images, width = len(scores if rows is None else rows), scores.shape[1]
    columns, values = np.empty((places, images), np.intp), np.empty((places, images), scores.dtype)
    height = max(1, min(images, BLOCK_BYTES // (width * scores.itemsize)))

    def work(starts: range) -> None:
        buffer = np.empty((height, width), scores.dtype, order="F" if width <= NARROW else "C")
        row_step, column_step = (stride // buffer.itemsize for stride in buffer.strides)
        cells, row_offsets = buffer.ravel("K"), np.arange(height) * row_step
        for start in starts:
            span, block = slice(start, start + height), buffer[: images - start]
            block[:] = scores[span if rows is None else rows[span]]
            for place in range(places):
                columns[place, span] = _first_highest(block)
                taken = row_offsets[: len(block)] + columns[place, span] * column_step
                values[place, span] = cells[taken]
                cells[taken] = -np.inf

    share_out(work, range(0, images, height), images * width)
    return columns, values


def _first_highest(block: NDArray[np.floating]) -> NDArray[np.integer]:
    """Each row's first column with its highest score."""
    if (width := block.shape[1]) > NARROW:
        return block.argmax(axis=1)
    is_highest, countdown = block == block.max(axis=1, keepdims=True), np.arange(width, 0, -1, dtype=np.uint8)
    return width - (is_highest.view(np.uint8) * countdown).max(axis=1)


def _best_in_pairs(pairs: Pairs, places: int) -> tuple[Indices, NDArray[np.floating]]:
    images, width = pairs.shape
    if pairs.fill > -np.inf:
        # Of the pairs that are left out, only those of the first columns can win a place.
        pairs = _stored_in_full(pairs, min(places, width))
    columns = np.full((places, images), width)
    values = np.full((places, images), -np.inf, pairs.values.dtype)
    left = pairs.values.copy()
    for first, highest in zip(columns, values, strict=True):
        np.maximum.at(highest, pairs.rows, left)
        tied = np.flatnonzero(left == highest[pairs.rows])
        np.minimum.at(first, pairs.rows[tied], pairs.columns[tied])
        left[tied[pairs.columns[tied] == first[pairs.rows[tied]]]] = -np.inf
    return columns, values


def _stored_in_full(pairs: Pairs, first_columns: int) -> Pairs:
    """The same matrix, with no pair of its first columns left out."""
    rows, columns = np.indices((pairs.shape[0], first_columns)).reshape(2, -1)
    missing = pairs.find(rows, columns) < 0
    return replace(
        pairs,
        rows=np.append(pairs.rows, rows[missing]),
        columns=np.append(pairs.columns, columns[missing]),
        values=np.append(pairs.values, np.full(missing.sum(), pairs.fill, pairs.values.dtype)),
    )


def _count_true(mask: Mask, axis: int) -> Indices:
    """`mask.sum(axis)`, several times as fast: it adds bytes, as many at a time as cannot overflow."""
    if not mask.flags.c_contiguous:
        mask, axis = mask.T, 1 - axis
    ones, most, (height, width) = mask.view(np.uint8), 255, mask.shape
    if axis == 1:
        parts = [np.einsum("ij->i", ones[:, start : start + most]) for start in range(0, width, most)]
        return np.sum(parts, axis=0, dtype=np.intp)
    whole = height - height % most
    folded = ones[:whole].reshape(most, -1).sum(axis=0, dtype=np.uint8).reshape(-1, width)
    return folded.sum(axis=0, dtype=np.intp) + ones[whole:].sum(axis=0, dtype=np.uint8)
