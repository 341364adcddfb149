"""The first lines of a text file, and what they say about the rest."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TypeVar

from ...errors import PredictionError
from ..expected import Expected
from ..forms.word_lists import join_phrases
from ..names import Names
from ..numbers import is_number
from .blocks import Blocks
from .dialect import SPACES, choose_delimiter, split, trimmed

_T = TypeVar("_T")
_LINES = 30
_MAX_LINES_ABOVE = 1_000
_PRINTED_ARRAY = re.compile(r"\d,? +(\.\.\.|…),? +-?\d|\[ *-?\d+\.[\de+-]*,? +-?\d")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])|#{3,}[,;\t]-?\w")
_BLANK = ' \t\n,;|"\x1a\xa0\ufeff'
PRINTED = (
    "This is an array as Python prints it, which often rounds it or cuts it short with “...”. "
    "Save the array itself, with numpy.save or DataFrame.to_csv."
)


@dataclass(frozen=True)
class Line:
    number: int
    offset: int
    text: str
    delimiter: str
    words: Names

    @cached_property
    def cells(self) -> list[str]:
        return cells_of(self.text, self.delimiter, self.words)


@dataclass(frozen=True)
class Sample:
    lines: list[Line]
    """Those with content, a title and a header included."""
    comments: list[Line]
    head: bytes
    blocks: Blocks
    expected: Expected
    unit: str

    @property
    def delimiter(self) -> str:
        return self.lines[0].delimiter

    @property
    def probe(self) -> list[Line]:
        """A few lines from below any title."""
        return _lower(self.lines)

    @cached_property
    def width(self) -> int:
        """The usual number of cells."""
        counts = Counter(len(line.cells) for line in self.probe)
        return max(counts, key=lambda width: (counts[width], width))

    def blocks_from(self, line: Line) -> Iterator[bytes]:
        return chain([self.head[line.offset :]], self.blocks)


def cells_of(text: str, delimiter: str, words: Names, keep: int = 1) -> list[str]:
    """A line's cells, less the empty ones at its end beyond the first `keep`."""
    cells = trimmed(split(text, delimiter), keep)
    return join_phrases(cells, words) if delimiter == SPACES and words.phrases and '"' not in text else cells


def is_blank(text: str) -> bool:
    return not text.lstrip(_BLANK)


def is_comment(text: str, expected: Expected) -> bool:
    text = text.lstrip(' \t"')
    if not text.startswith(("#", "%", "//")) or _SPREADSHEET_ERROR.match(text):
        return False
    return not expected.knows(re.split(r'[,;\t|"]', text, maxsplit=1)[0])


def take_sample(blocks: Blocks, expected: Expected, unit: str) -> Sample:
    head: list[bytes] = []
    found: list[tuple[int, int, str]] = []
    comments = []
    offset = 0
    for number, raw in enumerate(_lines(blocks, head), 1):
        text = raw.decode(errors="replace").rstrip("\n")
        if is_comment(text, expected):
            comments.append((number, offset, text.lstrip(" #%/")))
        elif not is_blank(text):
            found.append((number, offset, text))
        offset += len(raw)
        if len(found) == _LINES or number == _MAX_LINES_ABOVE:
            break
    if not found:
        where = f" in its first {_MAX_LINES_ABOVE:,} lines" if offset < blocks.size - 3 else ""
        raise PredictionError(f"The file is empty: it has no predictions{where}.")
    texts = [text for _, _, text in _lower(found)]
    if any(_PRINTED_ARRAY.search(text[:300]) for text in texts):
        raise PredictionError(PRINTED)
    delimiter = choose_delimiter(texts, lambda cell: is_number(cell) or expected.knows(cell))
    lines, remarks = (
        [Line(*each, delimiter, expected.words) for each in group] for group in (found, comments)
    )
    return Sample(lines, remarks, b"".join(head), blocks, expected, unit)


def _lines(blocks: Blocks, read: list[bytes]) -> Iterator[bytes]:
    for block in blocks:
        read.append(block)
        yield from io.BytesIO(block)


def _lower(lines: list[_T]) -> list[_T]:
    return lines[max(len(lines) // 3, len(lines) - 5, min(1, len(lines) - 1)) :]
