"""Everything in the table, for programs."""

import json

from leaderboard.reports.exports.sheet import Sheet, address, is_listed
from leaderboard.reports.rows import Row

DETAILS = (
    "method",
    "origin",
    "authors",
    "description",
    "note",
    "code_url",
    "outside_data",
    "year",
    "edition",
)
PAPER = ("title", "venue", "year", "volume", "number", "pages", "doi", "url")


def _entry(row: Row) -> dict[str, object]:
    return {
        "id": row.id or None,
        **{name: getattr(row, name) for name in DETAILS},
        "url": address(row),
        "listed": is_listed(row),
        "fewer_than_five": row.short,
        "ref": [reference.key for reference in row.refs],
        "src": [reference.key for reference in row.srcs],
        "metrics": row.metrics,
        "printed": {cell.metric.key: cell.text for cell in row.cells if cell.value is not None},
        "derived": [cell.metric.key for cell in row.cells if cell.derived],
    }


def write(sheet: Sheet) -> str:
    board = sheet.board
    document = {
        "board": board.slug,
        "title": board.title,
        "protocol": board.protocol_key,
        "as_of": str(sheet.citation.day),
        "url": sheet.citation.url,
        "metrics": [{"key": m.key, "heading": m.heading, "group": m.group} for m in board.protocol.metrics],
        "entries": [_entry(row) for row in sheet.rows],
        "references": {
            paper.key: {"authors": paper.names, **{name: getattr(paper, name) for name in PAPER}}
            for paper in sheet.references
        },
    }
    return json.dumps(document, ensure_ascii=False) + "\n"
