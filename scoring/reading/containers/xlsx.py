"""Excel workbooks. The sheet is read as the CSV that Excel would save, with every digit kept."""

import csv
import io
import re
import string
import zipfile
from collections.abc import Iterator
from typing import IO, Any

from ...errors import InputError
from ..expected import Expected
from ..limits import TRIPLE_COLUMNS, Limits
from ..numbers import to_text
from ..table import Table
from ..wording import quote, some
from . import text
from .archives import chunks_of, spool
from .faults import Damaged

WORKBOOK = "xl/workbook.xml"
_LETTERS = string.ascii_uppercase.encode()
_FILLED_CELL = re.compile(rb' r="([A-Z]++\d++)"[^>/]*+>')


def read(file: IO[bytes], expected: Expected) -> Table:
    from python_calamine import CalamineError, CalamineWorkbook

    _check_size(file, expected.limits)
    file.seek(0)
    try:
        with CalamineWorkbook.from_filelike(file) as workbook:
            names = workbook.sheet_names
            sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in names]
    except BaseException as error:
        # A panic of Rust's is no Exception, and its class cannot be imported.
        if isinstance(error, CalamineError) or type(error).__name__ == "PanicException":
            raise Damaged from error
        raise
    sheets = [sheet for sheet in sheets if sheet.start is not None]
    tall = min([len(expected.words), *(len(catalog.images) for catalog in expected.catalogs)])
    sheets = [sheet for sheet in sheets if sheet.height >= tall and sheet.width > 1] or sheets
    if not sheets:
        raise InputError("The workbook is empty.")
    if len(sheets) > 1:
        listed = some((quote(sheet.name) for sheet in sheets), len(sheets))
        raise InputError(f"Several sheets could be meant: {listed}. Keep one.")
    with spool(_as_csv(sheets.pop()), expected.limits) as lines:
        return text.read(lines, expected, unit="row")


def _check_size(file: IO[bytes], limits: Limits) -> None:
    """A sheet is loaded as one rectangle, so a stray cell far out would take gigabytes."""
    with zipfile.ZipFile(file) as archive:
        limits.check_bytes(sum(member.file_size for member in archive.infolist()), "Unpacked, the file")
        for name in archive.namelist():
            rows = columns = 0
            with archive.open(name) as stream:
                tail = b""
                for chunk in chunks_of(stream):
                    if cells := b" ".join(_FILLED_CELL.findall(tail + chunk)):
                        rows = max(rows, *map(int, set(cells.translate(None, _LETTERS).split())))
                        letters = set(cells.translate(None, b"0123456789").split())
                        columns = max(columns, *map(_column_number, letters))
                    tail = chunk[-200:]
            limits.check_shape(rows, 1 if columns <= TRIPLE_COLUMNS else columns)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters[:8])))


def _as_csv(sheet: Any) -> Iterator[bytes]:
    import pyarrow as pa
    import pyarrow.compute as pc

    for row in sheet.iter_rows():
        end = "\n"
        if len(row) > 20 and set(map(type, row[2:])) == {float}:  # Arrow prints floats many times faster
            printed = pa.array([row[2:]], pa.list_(pa.float64())).cast(pa.list_(pa.string()))
            row, end = row[:2], f",{pc.binary_join(printed, ',')[0].as_py()}\n"
        line = io.StringIO()
        csv.writer(line, lineterminator="").writerow(" ".join(to_text(cell).splitlines()) for cell in row)
        yield (line.getvalue() + end).encode()
