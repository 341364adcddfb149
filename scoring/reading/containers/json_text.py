"""JSON and JSON Lines, one member at a time, so that a large file is never in memory as a whole."""

import codecs
import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import IO, Any

from ...errors import PredictionError
from ..expected import Expected
from ..forms import Form
from ..forms.open_ended import OpenEnded
from ..limits import Limits
from ..text.sample import PRINTED
from ..wording import CUT_OFF, quote
from .spool import CHUNK_BYTES

NAME = "JSON"
_SPACE = re.compile(r"(?:\s|(?:#|//).*\n)*+")
_START = re.compile(
    rb"(\xef\xbb\xbf)?" + _SPACE.pattern.encode() + rb"(\{|\[\s*[\[\]{\"'\d.-]|(tensor|array)\(\[)"
)


def matches(head: bytes, file: IO[bytes]) -> bool:
    return _START.match(head) is not None


def read(file: IO[bytes], expected: Expected) -> Form:
    from ..objects.nested import from_members

    start = _START.match(file.read(4_096))
    file.seek(start.start(2) if start else 0)
    first_line = file.readline(expected.limits.line_characters)
    more = file.read(4_096).strip()
    file.seek(0)
    stream = _Stream(file, expected.limits)
    by_line = first_line.endswith(b"\n") and more and _is_whole(first_line)
    if by_line:
        return OpenEnded(from_members(stream.lines(), expected), expected.catalogs)
    return from_members(stream.members(), expected)


def _is_whole(line: bytes) -> bool:
    try:
        json.loads(line)
    except ValueError:
        return False
    return True


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise PredictionError(f"The key {quote(key)} is repeated within one object. Give it once.")
    return fields


class _Stream:
    def __init__(self, file: IO[bytes], limits: Limits) -> None:
        self._file, self._limits = file, limits
        self._decoder = codecs.getincrementaldecoder("utf-8-sig")(errors="replace")
        self._parse = json.JSONDecoder(object_pairs_hook=_without_repeats).raw_decode
        self._text, self._at, self._lines_before, self._items = "", 0, 0, 0

    def lines(self) -> Iterator[tuple[None, Any]]:
        while self._peek():
            yield None, self._value()

    def members(self) -> Iterator[tuple[str | None, Any]]:
        close = "}" if self._take("{[") == "{" else "]"
        while self._peek() != close:
            key = None
            if close == "}":
                key = str(self._value())
                self._take(":")
            yield key, self._value()
            if self._peek() != close:
                self._take(",")
        self._take(close)
        if self._peek():
            raise PredictionError("The file goes on after its JSON ends. Write one object, or one a line.")

    def _peek(self) -> str:
        while True:
            self._at = _SPACE.match(self._text, self._at).end()  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def _take(self, marks: str) -> str:
        mark = self._peek()
        if not mark or mark not in marks:
            raise self._refusal(self._at)
        self._at += 1
        return mark

    def _value(self) -> Any:
        self._peek()
        while True:
            try:
                value, end = self._parse(self._text, self._at)
            except json.JSONDecodeError as error:
                unterminated, near_end = (
                    error.msg.startswith("Unterminated"),
                    error.pos > len(self._text) - 20,
                )
                if (unterminated or near_end) and self._read_more():
                    continue
                cut = unterminated or (near_end and not self._text.rstrip().endswith(("}", "]"), error.pos))
                raise self._refusal(len(self._text) if cut else error.pos, error.pos) from None
            except RecursionError:
                raise PredictionError("The JSON is nested too deeply. Save the predictions alone.") from None
            if end > len(self._text) - 20 and self._read_more():  # a number may go on in the next chunk
                continue
            self._at = end
            return value

    def _read_more(self) -> bool:
        chunk = self._file.read(max(CHUNK_BYTES, len(self._text) - self._at))
        if not chunk:
            return False
        self._items += sum(map(chunk.count, b",[{"))
        self._limits.check_shape(self._items // 3)  # a triple as a record has three commas and a brace
        self._lines_before += self._text.count("\n", 0, self._at)
        self._text, self._at = self._text[self._at :] + self._decoder.decode(chunk), 0
        return True

    def _refusal(self, at: int, seen: int | None = None) -> PredictionError:
        seen = at if seen is None else seen
        around = self._text[max(seen - 20, 0) : seen + 20]
        if self._text[seen : seen + 1] == "'" or re.search(r"np\.\w+\(", around):
            return PredictionError("This is a dict or list as Python prints it. Write it with json.dump.")
        if re.search(r"\d\.? +-?\d|\.\.\.|(tensor|array)\(", around):
            return PredictionError(PRINTED)
        if at >= len(self._text):
            return PredictionError(f"The JSON stops before its end. {CUT_OFF}")
        line = self._lines_before + self._text.count("\n", 0, at) + 1
        text = quote(self._text[at : at + 20])
        return PredictionError(f"The JSON is invalid on line {line}, at {text}. Write it with json.dump.")
