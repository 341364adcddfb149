"""What the heading of a column, or the name of an array, says about its content."""

import re
from collections.abc import Sequence

from .names import fold

# What pandas, R, MATLAB and Excel put above their row numbers, or what becomes of that when read back.
_ROW_NUMBERS = r"|index|unnamed: ?\d+|level_0|x|\.\.\.1|rows?|row\.?names|rn|#|no\.?"
_THING, _ID = "(test|image|img|photo|picture|file|sample)", "(id|index|f?name|path|file|filename|no|number)"
_IDS = rf"({_THING}|_?{_ID}|{_THING}[ _.-]?{_ID})s?"
_WORD = "((key)?word|label|tag|annotation|categor(y|ie)|class|concept|target|genre)(e?s)?"
_WORDS = rf"(?!n_|num)(\w+[ _])?{_WORD}[ _]?(\d*|ids?|names?)"
_LOWER_IS_BETTER = r"(.*[ _.-])?(rank(ing)?|position|order|dist(ance)?|loss|cost)s?|pos"
_MARKS = "presen|relevan|value"
_NUMBERED = re.compile(r"(\D*|\w+_)(\d{1,9})")


def heads_row_numbers(heading: str) -> bool:
    return bool(re.fullmatch(_ROW_NUMBERS, fold(heading)))


def heads_ids(heading: str) -> bool:
    """Whether image ids, or row numbers, would stand under this heading."""
    return bool(re.fullmatch(f"{_ROW_NUMBERS}|{_IDS}", fold(heading)))


def heads_real_ids(heading: str) -> bool:
    return heads_ids(heading) and not heads_row_numbers(heading)


def heads_words(heading: str) -> bool:
    return bool(re.fullmatch(_WORDS, fold(heading)))


def heads_scores(heading: str) -> bool:
    return bool(re.search("score|prob|conf|logit|weight|sim", fold(heading)))


def heads_marks(heading: str) -> bool:
    """Whether ones and zeros under this heading say if a label is present."""
    return heads_scores(heading) or heads_words(heading) or bool(re.search(_MARKS, fold(heading)))


def heads_lower_is_better(heading: str) -> bool:
    heading = fold(heading)
    return bool(re.fullmatch(_LOWER_IS_BETTER, heading)) and not heading.startswith(("neg", "minus", "inv"))


def counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells are 0, 1, 2… or 1, 2, 3…, perhaps behind one prefix, as in R's V1, V2, V3…"""
    first = _NUMBERED.fullmatch(cells[0].strip()) if len(cells) else None
    if first is None or first[2] not in ("0", "1"):
        return False
    return all(cell.strip() == f"{first[1]}{number}" for number, cell in enumerate(cells, int(first[2])))


def are_row_numbers(cells: Sequence[str]) -> bool:
    """Whether the cells are 0, 1, 2… or 1, 2, 3…, in any order."""
    return all(map(str.isdecimal, cells)) and counts_up(sorted(cells, key=lambda cell: (len(cell), cell)))
