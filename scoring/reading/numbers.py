"""Numbers as programs print them, one at a time."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress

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
    if cell in _TRUTH:
        return _TRUTH[cell]
    if cell.endswith("%"):
        cell = cell[:-1].rstrip() + "e-2"
    try:
        return float(cell)
    except ValueError:
        return math.nan


def is_number(cell: str) -> bool:
    """Whether the cell is meant as a score: with either decimal mark, or marked as missing."""
    return not math.isnan(to_number(cell.replace(",", ".", 1))) or cell.strip().lower() in _MISSING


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
