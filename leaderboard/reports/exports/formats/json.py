"""Everything in the table, for programs."""

import json
from operator import attrgetter

from leaderboard.models.entries import SETUP
from leaderboard.reports.exports.sheet import Line, Sheet
from leaderboard.reports.tables.rows import Row
from leaderboard.reports.tables.selection import is_listed, public_address

DETAILS = (
    *("method", "origin", "authors", "description", "note", "code_url", "outside_data", "year", "edition"),
    *("rank", "part", *SETUP),
)
PAPER = ("title", "venue", "year", "volume", "number", "pages", "doi", "url")
_details = attrgetter(*DETAILS)


def write(sheet: Sheet) -> str:
    document = {
        "protocol": sheet.protocol.key,
        "as_of": str(sheet.citation.day),
        "url": sheet.citation.url,
        "metrics": [{"key": m.key, "heading": m.heading, "group": m.group} for m in sheet.protocol.metrics],
        **(_across(sheet) if sheet.is_across else _one_board(sheet)),
        "references": {
            paper.key: {"authors": paper.names, **{name: getattr(paper, name) for name in PAPER}}
            for paper in sheet.references
        },
    }
    return json.dumps(document, ensure_ascii=False, check_circular=False) + "\n"


def _one_board(sheet: Sheet) -> dict[str, object]:
    [board] = sheet.boards
    entries = list(map(_entry, board.present))
    for column in sheet.extra_columns:
        for entry, value in zip(entries, column.values, strict=True):
            entry[column.key] = value
    return {"board": board.board.slug, "title": board.title, "entries": entries}


def _across(sheet: Sheet) -> dict[str, object]:
    def method(line: Line) -> dict[str, object]:
        entries = {board.board.slug: _entry(row) for board, row in line.results}
        return {"method": line.row.method, "entries": entries}

    boards = [{"board": it.board.slug, "title": it.title} for it in sheet.boards]
    return {"boards": boards, "methods": list(map(method, sheet.lines))}


def _entry(row: Row) -> dict[str, object]:
    return {
        "id": row.id or None,
        **dict(zip(DETAILS, _details(row), strict=True)),
        "url": public_address(row),
        "listed": is_listed(row),
        "fewer_than_five": row.short,
        "ref": [reference.key for reference in row.refs],
        "src": [reference.key for reference in row.srcs],
        "metrics": row.metrics,
        "printed": {cell.metric.key: cell.text for cell in row.cells if cell.value is not None},
        "derived": [cell.metric.key for cell in row.cells if cell.derived],
    }
