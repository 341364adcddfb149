"""Text as lines, and lines as cells."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import IO

from ...errors import InputError
from ..expected import Expected
from ..limits import Limits
from ..names import join_phrases
from ..numbers import is_number
from .archives import head_of

SPACES = " "
DELIMITERS = ("\t", ";", ",", "|", SPACES)
BLOCK_CHARACTERS = 1 << 19  # a block stays in the processor's cache while it is parsed

_BLANK = ' \t\n,;|"`\x1a\xa0\ufeff'
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])|#{3,}[,;\t]-?\w")
# Where the ids are not known beforehand, #12 could be one.
_CLEAR_COMMENT = re.compile(r"\s*(#+(\s|$)|#[^,;\t]*\s|sep=.$)")


def open_text(file: IO[bytes]) -> IO[str]:
    """UTF-8, UTF-16 or UTF-32, with any line ending. Bytes that are none of these become U+FFFD."""
    return io.TextIOWrapper(file, json.detect_encoding(head_of(file)), errors="replace")


def head_text(file: IO[bytes]) -> str:
    head = head_of(file)
    return head.decode(json.detect_encoding(head), errors="replace")


def blocks_of(stream: IO[str], limits: Limits) -> Iterator[str]:
    """Blocks of whole lines, each line with its line feed."""
    while block := stream.read(BLOCK_CHARACTERS):
        block += (rest := stream.readline(limits.line_characters))
        if len(rest) == limits.line_characters:
            raise InputError(
                f"A line is longer than the limit of {limits.line_characters:,} characters. "
                "Write one line for each image."
            )
        yield block if block.endswith("\n") else block + "\n"


def is_blank(line: str) -> bool:
    return not line.lstrip(_BLANK)


def is_comment(line: str, expected: Expected) -> bool:
    if not expected.images:
        return bool(_CLEAR_COMMENT.match(line))
    line = line.lstrip(' \t"')
    if not line.startswith(("#", "%", "//")) or _SPREADSHEET_ERROR.match(line):
        return False
    return not expected.knows(re.split(r'[,;\t|"]', line, maxsplit=1)[0])


def is_skipped(line: str, expected: Expected) -> bool:
    return not line[:1].isalnum() and (is_blank(line) or is_comment(line, expected))


def split(line: str, delimiter: str) -> list[str]:
    """A line's cells, without padding or quotes."""
    if delimiter == SPACES:
        line = line.replace("\t", " ").strip()
    if '"' in line:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    else:
        cells = line.split() if delimiter == SPACES else line.split(delimiter)
    return list(map(str.strip, cells))


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    expected: Expected
    after_id: str = ""
    """Another mark that sets off the first cell, as the colon does in "a: sky, jet"."""

    def cells(self, line: str, keep: int = 1) -> list[str]:
        """A line's cells, less the empty ones at its end beyond the first `keep`."""
        first = []
        if self.after_id and self.after_id in line.strip().partition(self.delimiter)[0]:
            *first, line = map(str.strip, line.strip().split(self.after_id, 1))
        cells = split(line, self.delimiter)
        if self.delimiter == SPACES and self.expected.words.phrases and '"' not in line:
            cells = join_phrases(cells, self.expected.words)
        while len(cells) > keep and not cells[-1]:
            cells.pop()
        return first + cells


def find_dialect(lines: Sequence[str], expected: Expected) -> Dialect:
    """The delimiter is the mark that cuts the most text into numbers and known names."""
    starts = [line[:300].strip() for line in lines]

    def merit(delimiter: str) -> float:
        if not expected.words:  # then the first mark on each line is all the evidence
            return sum(re.findall("[\t;,|]", line)[:1] == [delimiter] for line in starts)
        cells = (cell for line in starts for cell in split(line, delimiter))
        sense = sum(len(cell) + 1 for cell in cells if cell and (is_number(cell) or expected.knows(cell)))
        return sense * (0.8 if delimiter == SPACES else 1)  # spaces also stand inside names

    def sets_off_id(image: str, mark: str, rest: str) -> bool:
        if expected.images:
            return image.strip() in expected.images
        return mark != SPACES and (rest.strip() in expected.words or (mark == ":" and not rest[:1].strip()))

    present = [mark for mark in DELIMITERS if any(mark in line for line in starts)]
    delimiter = max(present, key=merit) if len(present) > 1 else (*present, ",")[0]
    firsts = [split(line, delimiter)[0] for line in starts]
    for mark in "\t|:;, ":
        joined = [first for first in firsts if mark in first and sets_off_id(*first.partition(mark))]
        if 2 * len(joined) > len(starts) and not all(map(expected.knows, joined)):  # 7,0 may be the id 7
            return Dialect(delimiter, expected, mark)
    return Dialect(delimiter, expected)
