"""Predictions as the metrics take them, whatever form the file had."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from .benchmarks.model import Catalog, Indices, Mask


@dataclass(frozen=True, eq=False)
class Pairs:
    """A sparse images × columns matrix: distinct pairs in any order."""

    shape: tuple[int, int]
    rows: Indices
    columns: Indices
    values: NDArray[np.floating]
    fill: float = -np.inf
    """The score of every pair that is left out. No value is below it."""

    def where(self, kept: Mask | Indices) -> "Pairs":
        """The pairs that a mask, or an array of positions, picks."""
        return replace(self, rows=self.rows[kept], columns=self.columns[kept], values=self.values[kept])

    def dense(self) -> NDArray[np.floating]:
        matrix = np.full(self.shape, self.fill, self.values.dtype)
        matrix[self.rows, self.columns] = self.values
        return matrix

    def __getitem__(self, places: tuple[Indices, Indices]) -> NDArray[np.floating]:
        """The scores at arrays of rows and columns, as a dense matrix would give them."""
        rows, columns = places
        return np.append(self.values, self.values.dtype.type(self.fill))[self.find(rows, columns)]

    def find(self, rows: Indices, columns: Indices) -> Indices:
        """Where each of the given pairs is stored, or −1."""
        wanted = columns * self.shape[0] + rows
        keys, order = self._index
        found = keys.searchsorted(wanted)
        return np.where(keys[found] == wanted, order[found], -1)

    @property
    def order_by_column(self) -> Indices:
        return self._index[1][:-1]

    @cached_property
    def _index(self) -> tuple[Indices, Indices]:
        """Each pair as one number, sorted, and where it is stored. A last entry ends every search."""
        keys = np.append(self.columns.astype(np.intp) * self.shape[0] + self.rows, np.iinfo(np.intp).max)
        order = keys.argsort()
        return keys[order], order


Scores = NDArray[np.floating] | Pairs
"""Images × columns in the catalog's order, float32 or float64, without NaN; −inf where left out."""


class Kind(Enum):
    """What the numbers in predictions say. In lists and sets, a word that is not given scores −inf."""

    SCORES = auto()
    """They order an image's words, and a word's images."""
    LISTS = auto()
    """They order an image's words, with the highest first, and say nothing across images."""
    SETS = auto()
    """They are all alike, as the ones of a 0/1 matrix are."""


@dataclass(frozen=True, eq=False)
class Predictions:
    catalog: Catalog
    scores: Scores
    kind: Kind = Kind.SCORES
    notices: tuple[str, ...] = ()
    nameless_rows: bool = False
    """Whether images were matched by their position, for want of ids."""
    nameless_columns: bool = False
    """Whether words were matched by their position, for want of names."""

    @property
    def ranked(self) -> bool:
        """Whether the images can be ranked for a word, as average precision needs."""
        return self.kind is Kind.SCORES

    def select(self, images: Mask) -> "Predictions":
        """The predictions for the chosen images, which are numbered anew."""
        catalog = replace(self.catalog, images=tuple(compress(self.catalog.images, images)))
        if not isinstance(self.scores, Pairs):
            return replace(self, catalog=catalog, scores=self.scores[images])
        kept = self.scores.where(images[self.scores.rows])
        shape, new_rows = (len(catalog.images), len(catalog.columns)), np.cumsum(images) - 1
        return replace(self, catalog=catalog, scores=replace(kept, shape=shape, rows=new_rows[kept.rows]))
