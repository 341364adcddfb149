"""Several named arrays in one file: the scores, and perhaps their ids and words."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ...errors import PredictionError
from ..expected import Expected
from ..forms import Form, Remarked
from ..forms.grid import Grid, Margin
from ..forms.margins import counts_up, is_id_heading, shape_fits
from ..forms.matrix import Matrix
from ..wording import quote, some
from .arrays import from_array


@dataclass(frozen=True)
class Variable:
    shape: tuple[int, ...]
    load: Callable[[], np.ndarray]

    @classmethod
    def of(cls, array: np.ndarray) -> "Variable":
        return cls(array.shape, lambda: array)

    @property
    def sides(self) -> tuple[int, ...]:
        return tuple(length for length in self.shape if length != 1)


def from_bundle(variables: Mapping[str, Variable], expected: Expected) -> Form:
    name = _choose_scores(variables, expected)
    expected.limits.check_shape(*variables[name].shape)
    scores = variables[name].load()
    notices = (f"The scores are the array {quote(name)}.",) if len(variables) > 1 else ()
    numeric = scores.dtype.kind in "biuf" and len(variables[name].sides) == 2
    shape = variables[name].sides if numeric else ()

    # Names beside the scores are never ignored: they may be in another order than the official one.
    sides: dict[int, Margin] = {}
    unplaced = []
    for other, variable in variables.items():
        if other == name or len(variable.sides) != 1 or variable.sides[0] > 2 * max(scores.shape):
            continue
        if variable.sides[0] not in shape:
            unplaced += [other] * _is_other_order(variable, expected)
        elif (names := _as_names(other, variable.load().ravel(), expected)) is not None:
            side = shape.index(len(names))
            if side in sides or shape[0] == shape[1]:
                raise _unclear(other)
            sides[side] = Margin(names, other)
    if unplaced and len(sides) < 2:
        raise _unclear(unplaced[0])
    if not numeric:
        return Remarked(from_array(scores, expected), notices)
    labels = (sides[0],) if 0 in sides else ()
    return Remarked(Matrix(Grid(scores.squeeze(), sides[1].cells if 1 in sides else None, labels)), notices)


def _unclear(name: str) -> PredictionError:
    return PredictionError(
        f"It is unclear which side of the matrix {quote(name)} names. Keep the scores with at most one list "
        "of ids and one of words, each as long as its side, or save them as CSV with a header."
    )


def _is_other_order(variable: Variable, expected: Expected) -> bool:
    """Whether it lists this benchmark's ids or words, but not simply all of them in official order."""
    if (
        variable.sides[0] < min(len(expected.words), 20)
        or (vector := variable.load()).dtype.kind not in "USO"
    ):
        return False
    names = tuple(name.strip() for name in _as_names("", vector.ravel(), expected) or ())
    official = any(names in (each.images, each.columns) for each in expected.catalogs)
    return not official and expected.share_known(names) > 0.5


def _choose_scores(variables: Mapping[str, Variable], expected: Expected) -> str:
    matrices = [name for name, variable in variables.items() if len(variable.sides) >= 2]
    fitting = [n for n in matrices if any(shape_fits(variables[n].sides, each) for each in expected.catalogs)]
    # Beside a matrix with an id column, say, one that fits exactly is not the only candidate.
    near = [n for n in matrices if any(_is_near(variables[n].sides, variables[f].sides) for f in fitting)]
    candidates = near or matrices or list(variables)
    if len(candidates) == 1:
        return candidates[0]
    listed = (f"{quote(name)} ({' × '.join(map(str, variables[name].shape[:4]))})" for name in candidates)
    if not matrices:
        only = f": only {some(listed, len(candidates))}" if variables else ""
        raise PredictionError(
            f"The file holds no matrix of scores{only}. Save one, with a row for each image."
        )
    raise PredictionError(
        f"The file holds several arrays that could be the scores: {some(listed, len(candidates))}. "
        "Save the scores alone."
    )


def _is_near(shape: tuple[int, ...], other: tuple[int, ...]) -> bool:
    return len(shape) == 2 and all(abs(a - b) <= 1 for a, b in zip(sorted(shape), sorted(other), strict=True))


def _as_names(name: str, vector: np.ndarray, expected: Expected) -> list[str] | None:
    if vector.dtype.kind in "USO":
        names = [cell.decode(errors="replace") if isinstance(cell, bytes) else str(cell) for cell in vector]
    elif vector.dtype.kind in "iuf" and np.isfinite(vector).all() and (vector == np.floor(vector)).all():
        names = [str(int(cell)) for cell in vector.tolist()]
    else:
        return None
    if 2 * len(set(names)) < len(names):
        return None  # such as each image's class
    is_text = vector.dtype.kind in "USO"
    named_so = is_id_heading(name.rpartition("/")[2].removeprefix("test_"))
    # Row numbers out of order mean that the rows are.
    shuffled = not is_text and not counts_up(names) and counts_up(sorted(names, key=int))
    return names if is_text or named_so or shuffled or expected.share_known(names) > 0.5 else None
