"""Several named arrays in one file: a matrix, and perhaps its ids and words."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...errors import InputError
from ..expected import Expected
from ..headings import are_row_numbers, counts_up, heads_ids
from ..numbers import holds_only, to_text
from ..table import Column, Table
from ..wording import EXAMPLES, quote, some
from .arrays import from_array

_TRUTH = re.compile(r"(.*[/_])?(y|gt|labels?|truth|targets?|annot)(_?(test|te|true))?", re.IGNORECASE)


@dataclass(frozen=True)
class Variable:
    shape: tuple[int, ...]
    load: Callable[[], Any]

    @classmethod
    def of(cls, array: Any) -> "Variable":
        return cls(array.shape, lambda: array)

    @property
    def sides(self) -> tuple[int, ...]:
        return tuple(length for length in self.shape if length != 1)


def from_bundle(variables: Mapping[str, Variable], expected: Expected) -> Table:
    matrices = [name for name, variable in variables.items() if len(variable.sides) >= 2]
    name = _choose_matrix(variables, matrices, expected)
    table = from_array(variables[name].load(), expected)
    table = _with_names(table, {key: each for key, each in variables.items() if key != name}, expected)
    others = [other for other in matrices if other != name]
    if others and (_TRUTH.fullmatch(name) or holds_only(table.numbers, -1, 0, 1)):
        shapes = [expected.wrong_shape(f"The array {quote(each)}", variables[each].sides) for each in others]
        advice = "fits, but looks like the true labels. If it is meant, save it alone."
        raise InputError(*shapes[:EXAMPLES], f"The array {quote(name)} {advice}")
    notices = (f"The matrix is the array {quote(name)}.",) if len(variables) > 1 else ()
    return replace(table, notices=notices + table.notices)


def _choose_matrix(variables: Mapping[str, Variable], matrices: list[str], expected: Expected) -> str:
    fitting = [n for n in matrices if expected.fits(variables[n].sides)]
    # Beside a matrix with an id column, say, one that fits exactly is not the only candidate.
    near = [n for n in matrices if any(_is_near(variables[n].sides, variables[f].sides) for f in fitting)]
    candidates = near or matrices or list(variables)
    if len(candidates) == 1:
        return candidates[0]
    listed = (f"{quote(name)} ({' × '.join(map(str, variables[name].shape[:4]))})" for name in candidates)
    if not matrices:
        only = f": only {some(listed, len(candidates))}" if variables else ""
        raise InputError(f"The file holds no matrix{only}. Save one, with a row for each image.")
    raise InputError(
        f"The file holds several arrays that could be meant: {some(listed, len(candidates))}. Save one alone."
    )


def _is_near(shape: tuple[int, ...], other: tuple[int, ...]) -> bool:
    return len(shape) == 2 and all(abs(a - b) <= 1 for a, b in zip(sorted(shape), sorted(other), strict=True))


def _with_names(table: Table, variables: Mapping[str, Variable], expected: Expected) -> Table:
    """Names beside the matrix are never ignored: they may be in another order than the official one."""
    shape = () if table.texts or table.header else table.numbers.shape
    sides: dict[int, Column] = {}
    unplaced = []
    for name, variable in variables.items():
        if len(variable.sides) != 1 or variable.sides[0] > 2 * max(table.numbers.shape[0], table.width):
            continue
        if variable.sides[0] not in shape:
            unplaced += [name] * _is_in_another_order(variable, expected)
        elif (names := _as_names(name, variable, expected)) is not None:
            side = shape.index(len(names))
            if side in sides or shape[0] == shape[1]:
                raise _unclear(name)
            sides[side] = Column.of(names, name.rpartition("/")[2])
    if unplaced and len(sides) < 2:
        raise _unclear(unplaced[0])
    texts, header = {0: sides[0]} if 0 in sides else {}, sides[1].cells() if 1 in sides else None
    return replace(table, texts=texts, header=header) if sides else table


def _unclear(name: str) -> InputError:
    return InputError(
        f"It is unclear which side of the matrix {quote(name)} names. Keep the matrix with at most one list "
        "of ids and one of words, each as long as its side, or save it as CSV with a header."
    )


def _is_in_another_order(variable: Variable, expected: Expected) -> bool:
    """Whether it lists this benchmark's ids or words, but not simply all of them in official order."""
    if variable.sides[0] < min(len(expected.words), 20) or variable.load().dtype.kind not in "USO":
        return False
    names = tuple(_as_names("", variable, expected) or ())
    official = any(names in (each.images, each.columns) for each in expected.catalogs)
    return not official and expected.knows_most(names)


def _as_names(name: str, variable: Variable, expected: Expected) -> list[str] | None:
    vector = np.ravel(variable.load())
    is_text = vector.dtype.kind in "USO"
    # A cell inside a cell is an array of one item.
    cells = (cell.item() if np.size(cell) == 1 and hasattr(cell, "item") else cell for cell in vector)
    names = [to_text(cell).strip() for cell in cells]
    if 2 * len(set(names)) < len(names) or not (is_text or all(map(str.isdigit, names))):
        return None  # such as each image's class, or its loss
    headed = heads_ids(name.rpartition("/")[2].removeprefix("test_"))
    # Row numbers out of order mean that the rows are.
    shuffled = are_row_numbers(names) and not counts_up(names)
    return names if is_text or headed or shuffled or expected.knows_most(names) else None
