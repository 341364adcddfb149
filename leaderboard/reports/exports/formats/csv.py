"""A spreadsheet, with the figures as the table shows them."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from leaderboard.models import Entry, Reference
from leaderboard.reports.exports.sheet import Sheet
from leaderboard.reports.tables.rows import Cell, Row
from leaderboard.reports.tables.selection import is_listed, public_address

# Without it, Excel reads “σ” as two other letters.
BYTE_ORDER_MARK = "\ufeff"
# Where lists are separated by semicolons, a spreadsheet starts a new cell at each, quoted or not.
FORMULA_START = re.compile(r"(^|;)(?=[\s\"]*[-=+@＝＋－＠])")
YES_NO = {True: "yes", False: "no", None: ""}
DETAILS = (
    *("derived", "year", "edition", "outside_data", "fewer_than_five", "listed", "authors", "note", "url"),
    *("rank", "part"),
)
# What a table across datasets has for each board, beside the figures.
BOARD_DETAILS = ("src", "derived", "edition", "fewer_than_five", "note", "part")


def write(sheet: Sheet) -> str:
    sheet = sheet.with_every_column()
    csv.writer(text := io.StringIO()).writerows(_across(sheet) if sheet.is_across else _one_board(sheet))
    return BYTE_ORDER_MARK + text.getvalue()


def _one_board(sheet: Sheet) -> Iterator[list[object]]:
    before, texts = ("method", "origin", "ref", "src"), [column.key for column in sheet.text_columns]
    # An extra column takes the place of one with its key, as a challenge's rank does.
    after = [key for key in DETAILS if key not in texts]
    [(board, metrics)] = sheet.board_metrics
    keys = [*before, *(metric.key for metric in metrics), *after]
    yield ["board", *keys, *texts]
    for line in sheet.lines:
        values = _values(line.row, line.cells)
        yield [_inert(board.board.slug), *map(values.get, keys), *map(_inert, line.texts)]


def _across(sheet: Sheet) -> Iterator[list[object]]:
    shared = ("method", "origin", "ref", "outside_data", "listed")
    keys = [(board, [*(it.key for it in metrics), *BOARD_DETAILS]) for board, metrics in sheet.board_metrics]
    groups = [_inert(f"{it.board.slug}.{key}") for it, own in keys for key in own]
    yield [*shared, *(column.key for column in sheet.text_columns), *groups]
    for number, line in enumerate(sheet.lines):
        cells = [*map(_values(line.row, []).get, shared), *map(_inert, line.texts)]
        for board, own in keys:
            row = board.rows[number]
            values = _values(row, map(sheet.options.rescaled, row.cells)) if row else {}
            cells += map(values.get, own)
        yield cells


def _values(row: Row, figures: Iterable[Cell]) -> dict[str, object]:
    cells = [cell for cell in figures if cell.value is not None]
    return {
        **{name: _inert(getattr(row, name)) for name in ("method", "edition", "authors", "note")},
        **{name: getattr(row, name) for name in ("origin", "year", "rank", "part")},
        **{cell.metric.key: cell.text for cell in cells},
        "ref": _keys(row.refs),
        "src": _keys(row.srcs),
        "derived": " ".join(cell.metric.key for cell in cells if cell.derived),
        "outside_data": YES_NO[row.outside_data],
        "fewer_than_five": YES_NO[row.short if row.origin == Entry.Origin.SCORED else None],
        "listed": YES_NO[is_listed(row)],
        "url": public_address(row),
    }


def _keys(papers: Iterable[Reference]) -> str:
    return " ".join(paper.key for paper in papers)


def _inert(text: str) -> str:
    return FORMULA_START.sub(r"\1'", " ".join(text.split()))
