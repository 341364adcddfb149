"""A block of numbers and the names around it, as the container had them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..matching import Place


@dataclass(frozen=True)
class Margin:
    """Names along one side of the numbers."""

    cells: Sequence[str]
    heading: str = ""


@dataclass(frozen=True)
class Grid:
    values: np.ndarray
    """Two-dimensional, NaN where a cell is no number. Numeric ids and headers may still be in it."""
    header: Sequence[str] | None = None
    labels: tuple[Margin, ...] = ()
    """The columns of text."""
    row_place: Place = lambda row: f"row {row + 1}"
    column_place: Place = lambda column: f"column {column + 1}"
    bad_cells: dict[tuple[str, str], str] = field(default_factory=dict)
    """The text of the first few cells that are no number, by the places of their row and column."""
    tabular: bool = False
    """Whether it comes from text or a sheet, where names and scores look alike."""
    images_first: bool = False
    """Whether rows are images by convention, where the shape cannot tell."""
