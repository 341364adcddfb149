"""A spreadsheet, with the figures as the table shows them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, partial
from operator import attrgetter

from leaderboard.models import Entry, Reference
from leaderboard.reports.exports.sheet import Sheet
from leaderboard.reports.tables.rows import Row
from leaderboard.reports.tables.selection import is_listed, public_address
from scoring.protocols import Metric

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

Column = tuple[str, Sequence[object]]


def _keys(papers: Iterable[Reference]) -> str:
    return " ".join([paper.key for paper in papers])


@lru_cache(maxsize=4096)
def _inert(text: str) -> str:
    return FORMULA_START.sub(r"\1'", " ".join(text.split()))


VALUES: dict[str, Callable[[Row], object]] = {
    **{name: attrgetter(name) for name in ("origin", "year", "rank", "part")},
    "method": lambda row: _inert(row.method),
    "edition": lambda row: _inert(row.edition),
    "authors": lambda row: _inert(row.authors),
    "note": lambda row: _inert(row.note),
    "ref": lambda row: _keys(row.refs),
    "src": lambda row: _keys(row.srcs),
    "outside_data": lambda row: YES_NO[row.outside_data],
    "fewer_than_five": lambda row: YES_NO[row.short if row.origin == Entry.Origin.SCORED else None],
    "listed": lambda row: YES_NO[is_listed(row)],
    "url": public_address,
}


def write(sheet: Sheet) -> str:
    sheet = sheet.with_every_column()
    keys, columns = zip(*(_across(sheet) if sheet.is_across else _one_board(sheet)), strict=True)
    csv.writer(text := io.StringIO()).writerows([keys, *zip(*columns, strict=True)])
    return BYTE_ORDER_MARK + text.getvalue()


def _one_board(sheet: Sheet) -> list[Column]:
    [(board, metrics)], texts = sheet.board_metrics, _texts(sheet)
    # An extra column takes the place of one with its key, as a challenge's rank does.
    after = [key for key in DETAILS if key not in dict(texts)]
    keys = ["method", "origin", "ref", "src", *(metric.key for metric in metrics), *after]
    slugs = [_inert(board.board.slug)] * len(board.rows)
    return [("board", slugs), *_columns(sheet, board.rows, keys, metrics), *texts]


def _across(sheet: Sheet) -> list[Column]:
    shared = ["method", "origin", "ref", "outside_data", "listed"]
    columns = _columns(sheet, sheet.first_rows, shared, []) + _texts(sheet)
    for board, metrics in sheet.board_metrics:
        keys = [*(metric.key for metric in metrics), *BOARD_DETAILS]
        own = _columns(sheet, board.rows, keys, sheet.protocol.metrics)
        columns += [(_inert(f"{board.board.slug}.{key}"), values) for key, values in own]
    return columns


def _texts(sheet: Sheet) -> list[Column]:
    return [(column.key, list(map(_inert, column.values))) for column in sheet.text_columns]


def _columns(
    sheet: Sheet, rows: Sequence[Row | None], keys: list[str], metrics: Iterable[Metric]
) -> list[Column]:
    """Those with these keys. “derived” names those of the `metrics` that a row has derived."""
    places = {metric.key: sheet.protocol.metrics.index(metric) for metric in metrics}

    def figure(place: int, row: Row) -> str:
        return "" if (cell := row.cells[place]).value is None else sheet.options.rescaled(cell).text

    def derived(row: Row) -> str:
        return " ".join([key for key, place in places.items() if row.cells[place].derived])

    values = VALUES | {key: partial(figure, place) for key, place in places.items()} | {"derived": derived}
    return [(key, [row and values[key](row) for row in rows]) for key in keys]
