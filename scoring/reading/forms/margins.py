"""Telling names from scores and from mere row numbers, when all three may be digits."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...benchmarks.model import Catalog
from ...errors import PredictionError
from ..names import Names, fold, names_of
from ..wording import quote
from .grid import Grid, Margin

# What pandas, R, MATLAB and Excel put above their row numbers, or what becomes of that when read back.
_NO_HEADING = re.compile(r"|index|unnamed: ?\d+|level_0|x|\.\.\.1|rows?|row\.?names|rn|#|no\.?")
_ID_HEADING = re.compile(
    r"(test|image|img|photo|picture|file|sample)?[ _.-]?(ids?|names?|path|file|filename|no|number)?s?"
)
_NUMBERED = re.compile(r"(\D*|\w+_)(\d{1,9})")
# R, MATLAB's tables (Var1, scores1, scores_1), Excel and polars. Not "word1", which may count from anywhere.
_DEFAULT_PREFIX = re.compile(r"(?!word|categor|class|label|tag|im)[a-z_. ]\w*[. ]?", re.IGNORECASE)
# Fewer scores than this could spell out the ids or count upwards by chance.
_BEYOND_CHANCE = 20


def is_id_heading(cell: str) -> bool:
    return bool(_NO_HEADING.fullmatch(fold(cell)) or _ID_HEADING.fullmatch(fold(cell)))


def widths(catalog: Catalog) -> list[int]:
    """The numbers of columns that a bare matrix may have."""
    return [len(catalog.columns), *(len(columns) for _, columns in catalog.subsets)]


def shape_fits(shape: tuple[int, ...], catalog: Catalog) -> bool:
    images = len(catalog.images)
    return any(shape in ((images, width), (width, images)) for width in widths(catalog))


def counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells are 0, 1, 2… or 1, 2, 3…, perhaps behind one prefix, as in R's V1, V2, V3…"""
    first = _NUMBERED.fullmatch(cells[0].strip()) if len(cells) else None
    if first is None or first[2] not in ("0", "1"):
        return False
    return all(cell.strip() == f"{first[1]}{number}" for number, cell in enumerate(cells, int(first[2])))


def lift_names(grid: Grid, catalog: Catalog) -> Grid:
    """Move numeric ids and headers out of the values."""
    images, words = names_of(catalog)
    if grid.header is None and (grid.tabular or not shape_fits(grid.values.shape, catalog)):
        cells = _as_names(grid.values, shape_fits(grid.values.shape, catalog), images)
        if cells is not None:
            place = grid.row_place
            labels = tuple(Margin(margin.cells[1:]) for margin in grid.labels)
            grid = replace(
                grid,
                values=grid.values[1:],
                header=cells,
                labels=labels,
                row_place=lambda row: place(row + 1),
            )
    for _ in range(2):  # a row number, then an id
        fits = shape_fits(grid.values.shape, catalog)
        if grid.values.shape[1] < 2 or (fits and grid.header is None and not grid.tabular):
            break
        # "photo" may head the ids, and be a word as well.
        under_word = grid.header is not None and grid.header[0] in words
        cells = _as_names(grid.values.T, fits or under_word, images)
        if cells is None or (under_word and images.share_known(cells) < 1):
            break
        grid = _lift_column(grid, cells)
    return grid


def _lift_column(grid: Grid, cells: list[str]) -> Grid:
    heading, header = (grid.header[0], grid.header[1:]) if grid.header is not None else ("", None)
    if grid.header is not None and counts_up(grid.header):
        heading, header = "", None
    return replace(
        grid,
        values=grid.values[:, 1:],
        header=header,
        labels=(*grid.labels, Margin(cells, heading)),
        column_place=lambda column: grid.column_place(column + 1),
    )


def _as_names(lines: np.ndarray, fits_as_scores: bool, images: Names) -> list[str] | None:
    """The first of the lines as text, if it holds image ids or running numbers rather than scores."""
    if len(lines) < 2 or not _mostly_distinct_whole(lines[0]):
        return None
    cells = [str(int(value)) for value in lines[0].tolist()]
    if fits_as_scores and len(cells) < _BEYOND_CHANCE:
        return None
    if counts_up(cells):
        return None if fits_as_scores and np.array_equal(lines[0], lines[-1]) else cells
    if _mostly_distinct_whole(lines[-1]):  # ranks for scores look just like ids
        return cells if not fits_as_scores and len(cells) == len(images) == len(set(cells)) else None
    if images.share_known(cells) > 0.5:
        return cells
    others = lines[1:4]
    return cells if len(cells) >= _BEYOND_CHANCE and (others != np.floor(others)).any() else None


def _mostly_distinct_whole(line: np.ndarray) -> bool:
    if not len(line) or not (float(line.min()) >= 0 and float(line.max()) < 2**63):
        return False
    return bool((line == np.floor(line)).all()) and len(np.unique(line)) > 0.7 * len(line)


def real_names(margins: Sequence[Margin], catalog: Catalog) -> Sequence[str] | None:
    """The names along one side, or None where it has only a program's default numbering."""
    named = [margin for margin in margins if not _is_numbering(margin, catalog, len(margins) == 1)]
    if len(named) > 1:
        known = [m for m in named if any(names.share_known(m.cells) > 0.5 for names in names_of(catalog))]
        # A sorted or filtered DataFrame keeps its old row numbers, under no heading.
        named = [margin for margin in named if margin in known and margin.heading.strip()] or known or named
    if len(named) > 1:
        raise PredictionError(
            f"Several columns hold names, starting with {quote(named[0].cells[0])} and "
            f"{quote(named[1].cells[0])}. Keep one column of image ids beside the scores."
        )
    return named[0].cells if named else None


def _is_numbering(margin: Margin, catalog: Catalog, alone: bool) -> bool:
    if not _NO_HEADING.fullmatch(fold(margin.heading)) or not counts_up(margin.cells):
        return False
    digits = margin.cells[0].strip().isdigit()
    for names in names_of(catalog):
        if not digits and names.share_known(margin.cells) > 0.5 and margin.cells[0][0] not in "Xx":
            return False
        if not alone or len(margin.cells) != len(names):
            continue
        found = names.find_all(margin.cells)
        if found.min() >= 0 and (found != np.arange(len(names))).any():
            raise PredictionError(
                f"The names {quote(margin.cells[0])}, {quote(margin.cells[1])}… could be running numbers "
                f"or this benchmark's {names.noun} names, which stand in another order. Head a column of "
                "ids “image”, or give the names in the benchmark's order, or none."
            )
    return digits or bool(_DEFAULT_PREFIX.fullmatch(margin.cells[0].strip()[:-1]))
