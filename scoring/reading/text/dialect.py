"""How a text file separates its cells, and marks its decimals."""

import csv
import re
from collections.abc import Callable, Sequence

SPACES = " "
DELIMITERS = ("\t", ";", ",", "|", SPACES)
_COMMA_NUMBER = rb"-?\d+,\d+(?:[eE][-+]?\d+)?"
_THOUSANDS = re.compile(rb"-?[1-9]\d{0,2},\d{3}")


def split(line: str, delimiter: str) -> list[str]:
    """A line's cells, without padding or quotes."""
    if delimiter == SPACES:
        line = line.replace("\t", " ").strip()
    if '"' in line:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    else:
        cells = line.split() if delimiter == SPACES else line.split(delimiter)
    return list(map(str.strip, cells))


def trimmed(cells: list[str], keep: int = 0) -> list[str]:
    """Without the empty cells that trailing separators leave."""
    end = len(cells)
    while end > keep and not cells[end - 1]:
        end -= 1
    return cells[:end]


def choose_delimiter(lines: Sequence[str], makes_sense: Callable[[str], bool]) -> str:
    """The delimiter that cuts the most text into cells that make sense."""
    starts = [line[:300] for line in lines]

    def merit(delimiter: str) -> float:
        cells = (cell for line in starts for cell in split(line, delimiter))
        sense = sum(len(cell) + 1 for cell in cells if cell and makes_sense(cell))
        return sense * (0.8 if delimiter == SPACES else 1)  # spaces also stand inside names

    present = [mark for mark in DELIMITERS if any(mark in line for line in starts)]
    return max(present, key=merit) if len(present) > 1 else (*present, ",")[0]


def has_decimal_commas(text: bytes, delimiter: str) -> bool:
    if b"," not in text or (delimiter == "," and not re.search(rb'"-?\d+,\d', text)):
        return False
    edge = b'"' if delimiter == "," else rb'[\s;|"%]'
    with_comma = re.findall(rb"(?<=%b)%b(?=%b)" % (edge, _COMMA_NUMBER, edge), b"\n" + text[:65_536])
    with_comma = with_comma or re.findall(rb"(?<=%b)%b(?=%b)" % (edge, _COMMA_NUMBER, edge), text)
    if not all(_THOUSANDS.fullmatch(number) for number in with_comma):
        return True
    # 1,234 beside 987 or 0.5 may be a thousand and more; it is then refused as no number.
    return bool(with_comma) and not re.search(
        rb"[\t ;|,]-?(\d{3}|\d+\.\d+)[\t ;|\n]", text.partition(b"\n")[2]
    )
