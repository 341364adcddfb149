"""Telling a file that was cut off from one that merely lacks its last line break."""

from collections.abc import Sequence

import numpy as np

from ...predictions import TOP
from ..names import Names, fold
from ..wording import quote

Verdict = tuple[tuple[str, ...], tuple[str, ...]]
"""Notices and problems."""

_WHOLE: Verdict = (), ()
_CURE = "Was the file cut off? If it is whole, end it with a line break."
# Among so many numbers, the last is the shortest or the most extreme too rarely to be chance.
_MANY = 200


def judge_last_number(values: np.ndarray, lengths: np.ndarray) -> Verdict:
    """Compare the last number of a file that has no final line break with those before it."""
    lengths = lengths - np.signbit(values)
    finite = np.isfinite(values[:-1])
    others, other_lengths = values[:-1][finite], lengths[:-1][finite]
    if not np.isfinite(values[-1]) or len(others) < 5:
        return _WHOLE
    fixed_width = other_lengths.min() == other_lengths.max()
    if fixed_width and lengths[-1] >= other_lengths[0]:
        return _WHOLE
    too_short = lengths[-1] < other_lengths.min()
    lost_exponent = abs(values[-1]) > np.abs(others).max()
    if fixed_width or (len(others) >= _MANY and (too_short or lost_exponent)):
        return (), (f"The last line has no end, and its last number is unlike the others. {_CURE}",)
    return _doubt("number")


def judge_last_list(lists: Sequence[Sequence[str]], words: Names) -> Verdict:
    last = lists[-1]
    if len(last) > TOP:
        return _WHOLE
    if len(last) < min([TOP, *map(len, lists[:-1])]) and len(lists) > 1:
        return (), (f"The last line has no end, and its list is shorter than all others. {_CURE}",)
    start = fold(last[-1]) if last else ""
    begins_another = any(word != start and word.startswith(start) for word in map(fold, words.official))
    return _doubt("list") if begins_another or len(last) < TOP else _WHOLE


def judge_last_group(counts: np.ndarray, last: int, name: str, noun: str) -> tuple[str, ...]:
    """The problem of triples whose images (or words) all have equally many, except the one at the end."""
    others = np.delete(counts, last)
    if len(others) < 3 or others.min() != others.max() or counts[last] >= others[0]:
        return ()
    return (
        f"Every {noun} has {others[0]:,} scores except the last, {quote(name)}, which has "
        f"{counts[last]:,}. Was the file cut off? If it is whole, add the other pairs with -inf.",
    )


def _doubt(thing: str) -> Verdict:
    return (f"The file ends without a line break: check that its last {thing} was not cut off.",), ()
