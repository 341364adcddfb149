"""Tables that are a matrix: telling names from scores and from mere row numbers, when all may be digits."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import InputError
from .expected import Expected
from .headings import counts_up, heads_ids, heads_row_numbers, heads_words
from .matching import Axis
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
class Matrix:
    values: np.ndarray
    """Images × words, however the file had them."""
    images: Axis | None
    words: Axis | None
    transposed: bool
    row_numbers: Sequence[str]
    """The running numbers that stood beside the images, in place of names."""
    problems: tuple[str, ...]
    notices: tuple[str, ...]


def find_matrix(table: Table, expected: Expected) -> Matrix:
    values, header, positions, top = table.numbers, table.header, table.number_positions, 0
    if not header and (header := _as_names(values, table, expected)):
        values, top = values[1:], 1
    margins: list[Margin] = [(column.heading, column.cells()[top:]) for column in table.texts.values()]
    for edge in (0, 0, -1):  # a row number and an id, or an id at the end
        heading = header[edge] if header and values.shape[1] > 1 else None
        if heading is not None and not top and heads_ids(heading) and heading not in expected.words:
            cells = list(map(to_text, values[:, edge].tolist()))
        else:
            cells = [] if edge else _as_names(values.T, table, expected, header)
        # "photo" may head the ids, and be a word as well.
        if not cells or (heading and heading in expected.words and expected.images.share_known(cells) < 1):
            continue
        numbered, rest = bool(header and counts_up(header)), slice(-1) if edge else slice(1, None)
        margins.append(("" if numbered else heading or "", cells))
        values, positions = values[:, rest], positions[rest]
        header = header[rest] if header and not numbered else None
    if not values.shape[1]:
        raise InputError("The table has no column of numbers.")

    down = _axis(margins, lambda row: table.place(top + row), expected)
    across = _axis([("", header)] if header else [], lambda at: f"column {positions[at] + 1}", expected)
    problems, notices = table.missing_numbers(values, positions, top), []
    if down is None and across is None and values.shape[0] == values.shape[1] > 1:
        if table.images_first:
            notices.append("The matrix is square; its rows were taken as the images.")
        elif expected.fits(values.shape):
            problems += (
                f"The matrix is square, so its rows could be images or {plural(expected.words.noun)}. "
                "Save it as CSV with a header, or with image ids in the first column.",
            )
    by_word = not expected.words and any(heads_words(heading) for heading, _ in margins[:1])
    if by_word or _likeness(values.T, across, down, expected) > _likeness(values, down, across, expected):
        return Matrix(values.T, across, down, True, (), problems, tuple(notices))
    row_numbers = margins[-1][1] if margins and not down else ()
    return Matrix(values, down, across, False, row_numbers, problems, tuple(notices))


def _likeness(values: np.ndarray, images: Axis | None, words: Axis | None, expected: Expected) -> float:
    """Names weigh more than lengths, and a length that nearly fits settles which refusal to give."""
    shapes = np.array([*expected.shapes] or np.zeros((1, 2)))
    lengths = (np.minimum(shapes, values.shape) / np.maximum(shapes, values.shape)).sum(axis=1).max()
    sides = ((expected.images, images), (expected.words, words))
    return lengths + 4 * sum(names.share_known(axis.names) for names, axis in sides if axis)


def _as_names(lines: np.ndarray, table: Table, expected: Expected, header: object = None) -> list[str]:
    """The first of the lines as text, if it holds image ids or running numbers rather than scores."""
    fits_as_scores, is_bare_array = expected.fits(lines.shape), not header and not table.from_text
    if not isinstance(lines, np.ndarray) or len(lines) < 2 or not _is_distinct_whole(lines[0]):
        return []
    if fits_as_scores and (is_bare_array or lines.shape[1] < _BEYOND_CHANCE):
        return []
    cells, others = [str(int(value)) for value in lines[0].tolist()], lines[1:4]
    if counts_up(cells):
        return [] if fits_as_scores and np.array_equal(lines[0], lines[-1]) else cells
    if _is_distinct_whole(lines[-1]):  # ranks for scores look just like ids
        return cells if not fits_as_scores and len(cells) == len(expected.images) == len(set(cells)) else []
    unlike_others = others.max() <= 1 or (len(cells) >= _BEYOND_CHANCE and (others != np.floor(others)).any())
    return cells if unlike_others or expected.images.knows_most(cells) else []


def _is_distinct_whole(line: np.ndarray) -> bool:
    """A few repeats are allowed, so that they can be reported as repeated ids."""
    if not len(line) or not (float(line.min()) >= 0 and 1 < float(line.max()) < 2**63):
        return False
    return bool((line == np.floor(line)).all()) and len(np.unique(line)) > 0.7 * len(line)


def _axis(margins: Sequence[Margin], place: Place, expected: Expected) -> Axis | None:
    """The names along one side, or None where it has only a program's default numbering."""
    named = [margin for margin in margins if not _is_numbering(*margin, expected, alone=len(margins) == 1)]
    if len(named) > 1:
        named.sort(key=lambda margin: expected.id_merit(*margin), reverse=True)
        if expected.id_merit(*named[0]) == expected.id_merit(*named[1]):
            raise InputError(
                f"Several columns hold names, starting with {quote(named[0][1][0])} and "
                f"{quote(named[1][1][0])}. Keep one column of image ids beside the numbers."
            )
    return Axis(named[0][1], place) if named else None


def _is_numbering(heading: str, cells: Sequence[str], expected: Expected, alone: bool) -> bool:
    if not heads_row_numbers(heading) or not counts_up(cells):
        return False
    digits = cells[0].strip().isdigit()
    for names in (expected.images, expected.words):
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
