"""Predictions as the metrics take them, whatever form the file had."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from .benchmarks.model import Catalog, Indices, Mask

TOP = 5


@dataclass(frozen=True, eq=False)
class Pairs:
    """A sparse images × columns matrix: distinct pairs in any order. A pair that is left out scores −inf."""

    shape: tuple[int, int]
    rows: Indices
    columns: Indices
    values: NDArray[np.floating]

    def where(self, kept: Mask | Indices) -> "Pairs":
        """The pairs that a mask, or an array of positions, picks."""
        return Pairs(self.shape, self.rows[kept], self.columns[kept], self.values[kept])

    def dense(self) -> NDArray[np.floating]:
        matrix = np.full(self.shape, -np.inf, self.values.dtype)
        matrix[self.rows, self.columns] = self.values
        return matrix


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
