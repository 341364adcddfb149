"""Tables that are a matrix: telling names from scores and from mere row numbers, when all may be digits."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..benchmarks.model import Catalog
from ..errors import InputError
from .expected import shape_fits, widths
from .headings import counts_up, heads_ids, heads_row_numbers
from .names import Names, names_of
from .numbers import to_text
from .table import Place, Table
from .wording import plural, quote

# R, MATLAB's tables (Var1, scores1, scores_1), Excel and polars. Not "word1", which may count from anywhere.
_DEFAULT_PREFIX = re.compile(r"(?!word|categor|class|label|tag|im)[a-z_. ]\w*[. ]?", re.IGNORECASE)
# Fewer scores than this could spell out the ids or count upwards by chance.
_BEYOND_CHANCE = 20

Margin = tuple[str, Sequence[str]]
"""A heading, and the cells that run along one side of the numbers."""


@dataclass(frozen=True)
class Side:
    length: int
    names: Sequence[str] | None
    place: Place


@dataclass(frozen=True)
class Matrix:
    values: np.ndarray
    """Images × words, however the file had them."""
    images: Side
    words: Side
    transposed: bool
    row_numbers: Sequence[str] = ()
    """The running numbers that stood beside the rows, in place of names."""
    problems: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()


def find_matrix(table: Table, catalog: Catalog) -> Matrix:
    images, words = names_of(catalog)
    values, header, positions, top = table.numbers, table.header, table.number_positions, 0
    is_dense = isinstance(values, np.ndarray)
    if header is None and is_dense and (header := _as_names(values, table, catalog, images)) is not None:
        values, top = values[1:], 1
    margins: list[Margin] = [(column.heading, column.cells()[top:]) for column in table.texts.values()]
    while (
        is_dense and len(margins) < 2 + len(table.texts) and values.shape[1] > 1
    ):  # a row number, then an id
        heading = header[0] if header else ""
        cells = _as_names(values.T, table, catalog, images, header)
        if header and not top and heading not in words and heads_ids(heading):
            cells = list(map(to_text, values[:, 0].tolist()))
        if cells is None or (heading in words and images.share_known(cells) < 1):
            break
        numbered = header is not None and counts_up(header)
        margins.append(("" if numbered else heading, cells))
        values, positions, header = (
            values[:, 1:],
            positions[1:],
            None if numbered or not header else header[1:],
        )
    if header and len(header) > 1 and header[-1] not in words and heads_ids(header[-1]):
        margins.append((header[-1], list(map(to_text, values[:, -1].tolist()))))
        values, positions, header = values[:, :-1], positions[:-1], header[:-1]
    if not values.shape[1]:
        raise InputError("The table has no column of scores.")

    down = Side(values.shape[0], _real_names(margins, catalog), lambda row: table.place(top + row))
    header_names = _real_names([("", header)] if header else [], catalog)
    across = Side(values.shape[1], header_names, lambda column: table.column_place(positions[column]))
    problems, notices = table.missing_numbers(values, positions, top), []
    if down.names is None and across.names is None and down.length == across.length > 1:
        if table.images_first:
            notices.append("The matrix is square; its rows were taken as the images.")
        elif shape_fits(values.shape, catalog):
            problems += (
                f"The matrix is square, so its rows could be the images or the {plural(catalog.label)}. "
                "Save it as CSV with a header, or with image ids in the first column.",
            )
    if _likeness(across, down, catalog) > _likeness(down, across, catalog):
        return Matrix(values.T, across, down, True, (), problems, tuple(notices))
    row_numbers = margins[-1][1] if margins and down.names is None else ()
    return Matrix(values, down, across, False, row_numbers, problems, tuple(notices))


def _likeness(image_side: Side, word_side: Side, catalog: Catalog) -> float:
    """Names weigh more than lengths, and a length that nearly fits settles which refusal to give."""
    images, words = names_of(catalog)
    return sum(
        max(min(side.length, length) / max(side.length, length) for length in lengths)
        + 4 * names.share_known(side.names or ())
        for side, names, lengths in ((image_side, images, [len(images)]), (word_side, words, widths(catalog)))
    )


def _as_names(
    lines: np.ndarray, table: Table, catalog: Catalog, images: Names, header: Sequence[str] | None = None
) -> list[str] | None:
    """The first of the lines as text, if it holds image ids or running numbers rather than scores."""
    fits_as_scores = shape_fits(lines.shape, catalog)
    is_bare_array = header is None and not table.from_text
    if len(lines) < 2 or not _is_distinct_whole(lines[0]):
        return None
    if fits_as_scores and (is_bare_array or lines.shape[1] < _BEYOND_CHANCE):
        return None
    cells = [str(int(value)) for value in lines[0].tolist()]
    if counts_up(cells):
        return None if fits_as_scores and np.array_equal(lines[0], lines[-1]) else cells
    if _is_distinct_whole(lines[-1]):  # ranks for scores look just like ids
        return cells if not fits_as_scores and len(cells) == len(images) == len(set(cells)) else None
    others = lines[1:4]
    among_fractions = len(cells) >= _BEYOND_CHANCE and (others != np.floor(others)).any()
    return cells if among_fractions or images.knows_most(cells) else None


def _is_distinct_whole(line: np.ndarray) -> bool:
    """A few repeats are allowed, so that they can be reported as repeated ids."""
    if not len(line) or not (float(line.min()) >= 0 and float(line.max()) < 2**63):
        return False
    return bool((line == np.floor(line)).all()) and len(np.unique(line)) > 0.7 * len(line)


def _real_names(margins: Sequence[Margin], catalog: Catalog) -> Sequence[str] | None:
    """The names along one side, or None where it has only a program's default numbering."""
    named = [margin for margin in margins if not _is_numbering(*margin, catalog, alone=len(margins) == 1)]
    if len(named) > 1:
        known = [each for each in named if any(names.knows_most(each[1]) for names in names_of(catalog))]
        # A sorted or filtered DataFrame keeps its old row numbers, under no heading.
        named = [each for each in known or named if each[0].strip()] or known or named
    if len(named) > 1:
        raise InputError(
            f"Several columns hold names, starting with {quote(named[0][1][0])} and "
            f"{quote(named[1][1][0])}. Keep one column of image ids beside the scores."
        )
    return named[0][1] if named else None


def _is_numbering(heading: str, cells: Sequence[str], catalog: Catalog, alone: bool) -> bool:
    if not heads_row_numbers(heading) or not counts_up(cells):
        return False
    digits = cells[0].strip().isdigit()
    for names in names_of(catalog):
        if not digits and names.knows_most(cells) and cells[0][0] not in "Xx":
            return False
        if alone and len(cells) == len(names):
            found = names.find_all(cells)
            if found.min() >= 0 and (found != np.arange(len(names))).any():
                raise InputError(
                    f"The names {quote(cells[0])}, {quote(cells[1])}… could be running numbers or this "
                    f"benchmark's {names.noun} names, which stand in another order. Head a column of ids "
                    "“image”, or give the names in the benchmark's order, or none."
                )
    return digits or bool(_DEFAULT_PREFIX.fullmatch(cells[0].strip()[:-1]))
