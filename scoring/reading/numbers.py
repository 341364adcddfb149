"""Numbers as programs print them."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np

_TRUTH = {"true": 1.0, "false": 0.0}
_WRAPPED = re.compile(r"(?:np\.\w+|tensor)\((.*)\)")
_MISSING = {"", "na", "n/a", "#n/a", "null", "none", "nan", "<na>"}


def to_number(cell: str) -> float:
    """NaN if the cell holds no number."""
    with suppress(ValueError):
        return math.nan if "_" in cell else float(cell)
    cell = cell.strip().strip("\"'").replace("\u2212", "-").lower()
    if wrapped := _WRAPPED.fullmatch(cell):
        cell = wrapped[1]
    with suppress(ValueError):
        return float(re.sub(r"(?<!\s)\s*%$", "e-2", cell))
    return _TRUTH.get(cell, math.nan)


def is_number(cell: str) -> bool:
    """Whether the cell is meant as a score: with either decimal mark, or marked as missing."""
    return not math.isnan(to_number(cell.replace(",", ".", 1))) or cell.strip().lower() in _MISSING


def holds_only(values: Any, *allowed: int) -> bool:
    """Whether a dense or a sparse array has no other values. Its first row nearly always settles it."""
    values = values if isinstance(values, np.ndarray) else values.data
    parts = () if values.dtype == bool else (values[:1], values)
    return all(sum(np.count_nonzero(part == each) for each in allowed) == part.size for part in parts)


def mostly(answers: Iterable[bool]) -> bool:
    votes = list(answers)
    return 2 * sum(votes) > len(votes)


def to_text(cell: object) -> str:
    """A cell as a person would have typed it: empty where it is missing, and 7 for 7.0."""
    if isinstance(cell, float):
        return "" if math.isnan(cell) else str(int(cell) if cell.is_integer() else cell)
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return "" if cell is None else str(cell)
