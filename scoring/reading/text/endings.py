"""Telling a last line that was cut off from one that merely lacks its line break."""

import re
from collections.abc import Sequence

import numpy as np

from ...predictions import TOP
from ..names import Names, fold

Verdict = tuple[tuple[str, ...], tuple[str, ...]]
"""Notices and problems."""

_WHOLE: Verdict = (), ()
_NINES = bytes.maketrans(b"012345678", b"9" * 9)
_WHOLE_PART = re.compile(rb'^"?-?9+')
# Among so many numbers, the last is the only one of its kind too rarely to be chance.
_MANY = 200


def judge_last_cell(text: bytes, bounds: np.ndarray, values: np.ndarray | None) -> Verdict:
    """Compare the file's last cell with others: the scores, or with `values` None a column such as a tag."""
    nines = text.translate(_NINES)
    *earlier, last = (nines[start:end].strip() for start, end in bounds.reshape(-1, 2).tolist())
    # A pattern such as 9.9999e-99 shows lost digits, however the numbers' lengths vary.
    patterns, last = {_WHOLE_PART.sub(b"9", each) for each in set(earlier)}, _WHOLE_PART.sub(b"9", last)
    if values is not None:
        patterns = {pattern for pattern in patterns if b"9" in pattern}
    longer = [pattern for pattern in patterns if pattern.startswith(last) and pattern != last]
    if len(earlier) < 5 or not longer:
        integers = values is not None and patterns == {b"9"} and max(map(len, earlier)) > 1
        return _doubt("number") if integers else _WHOLE
    if values is None:
        return _cut("its last cell is shorter than all above it") if len(patterns) == 1 else _WHOLE
    others = np.abs(values.ravel()[:-1])
    lost_exponent = abs(values[-1, -1]) > others[np.isfinite(others)].max(initial=0) and any(
        b"e" in pattern.lower() for pattern in longer
    )
    if len(patterns) == 1 or (len(earlier) >= _MANY and (last not in patterns or lost_exponent)):
        return _cut("its last number is unlike the others")
    return _doubt("number")


def judge_last_list(lists: Sequence[Sequence[str]], endings: Sequence[str], words: Names) -> Verdict:
    """`endings` has each line's last character."""
    *others, last = lists
    if others and len(last) < min(map(len, others)):
        return _cut("its list is shorter than all others")
    if len(others) >= 5 and not any(mark.isalnum() or mark == endings[-1] for mark in endings[:-1]):
        return _cut("it lacks the mark that closes all other lists")
    start = fold(last[-1]) if last else ""
    begins_another = any(word != start and word.startswith(start) for word in map(fold, words.official))
    return _doubt("list") if len(last) < TOP or (len(last) == TOP and begins_another) else _WHOLE


def _cut(evidence: str) -> Verdict:
    cure = "Was the file cut off? If it is whole, end it with a line break."
    return (), (f"The last line has no end, and {evidence}. {cure}",)


def _doubt(thing: str) -> Verdict:
    return (f"The file ends without a line break: check that its last {thing} was not cut off.",), ()
