"""Keeping the numbers in dicts and lists small while a large file streams past."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..forms.roles import check_heading
from ..names import Names
from ..numbers import is_number, mostly, to_number

_NUMBERS = {float, int, bool, type(None), np.float64, np.float32}


@dataclass(frozen=True)
class Scores:
    """Numbers by name or by position, in an eighth of the memory that a dict or a list takes."""

    names: tuple[str, ...] | None
    values: np.ndarray

    def __len__(self) -> int:
        return len(self.values)


def compact(value: Any, shared: dict[tuple[Any, ...], tuple[str, ...]], words: Names) -> Any:
    if hasattr(value, "__array__"):
        value = np.asarray(value).tolist()
    names, numbers = None, value
    if isinstance(value, Mapping):
        names, numbers = tuple(value), list(value.values())
    elif not isinstance(value, list | tuple):
        return value
    elif value and all(_is_pair(item) for item in value):
        names, numbers = zip(*map(_name_first, value), strict=True)
        if isinstance(value[0], Mapping) and names[0] in words:
            for field in value[0]:
                check_heading(str(field))
    if not numbers:
        return value
    if not set(map(type, numbers)) <= _NUMBERS:
        if not (
            names and all(str(name) in words for name in names) and mostly(is_number(str(n)) for n in numbers)
        ):
            return value
        numbers = [to_number(str(number)) for number in numbers]  # scores as text, or of a rarer type
    if names is not None:
        names = shared.get(names) or shared.setdefault(names, tuple(map(str, names)))
    return Scores(names, np.array(numbers, dtype=np.float64))


def _is_pair(item: Any) -> bool:
    """["sky", 0.9] or {"word": "sky", "score": 0.9}, either way round."""
    return (
        isinstance(item, list | tuple | Mapping) and len(item) == 2 and isinstance(_name_first(item)[0], str)
    )


def _name_first(pair: Any) -> tuple[Any, Any]:
    first, second = pair.values() if isinstance(pair, Mapping) else pair
    return (second, first) if isinstance(first, float) else (first, second)


def expand(value: Any) -> Any:
    if not isinstance(value, Scores):
        return value
    numbers = value.values.tolist()
    return numbers if value.names is None else dict(zip(value.names, numbers, strict=True))


def is_collection(value: Any) -> bool:
    return isinstance(value, Scores | Mapping | list | tuple)


def is_empty(value: Any) -> bool:
    return is_collection(value) and not len(value)
