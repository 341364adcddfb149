"""The cells of a CSV file with a header, as spreadsheets save it."""

import csv
import io
import json
from collections.abc import Iterator

from django.core.exceptions import ValidationError

from scoring.reading.text.dialect import trimmed

MOST_BYTES = 2**20
Line = tuple[int, list[str]]


def _lines(content: bytes) -> list[str]:
    if len(content) > MOST_BYTES:
        raise ValidationError("The file is larger than 1 MB. Import it in parts.")
    text = content.decode(json.detect_encoding(content), errors="replace")
    if "\ufffd" in text or "\0" in text:
        raise ValidationError("This is not UTF-8 text. In Excel, choose Save As and “CSV UTF-8”.")
    return io.StringIO(text, newline=None).readlines()


def _rows(lines: list[str], start: int, delimiter: str) -> Iterator[Line]:
    # Strict, or an open quote would swallow the rows below it.
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            if cells := trimmed([cell.strip() for cell in row]):
                yield start + reader.line_num, cells
    except csv.Error as error:
        raise ValidationError(
            f"Line {start + reader.line_num} is not CSV: {error}. Check the quotes."
        ) from error


def read_sheet(content: bytes, column: str) -> tuple[list[str], list[Line]]:
    """The header, which is the first row that names `column`, and the numbered rows below it."""
    lines = _lines(content)
    for delimiter in ",;\t|":
        for number, line in enumerate(lines):
            names = [name.strip(' "\n').lower() for name in line.split(delimiter)]
            if len(names) > 1 and column in names:
                (_, header), *rows = _rows(lines, number, delimiter)
                return header, [row for row in rows if row[1] != header]
    raise ValidationError(f"No row is a header: none has a column called “{column}”.")
