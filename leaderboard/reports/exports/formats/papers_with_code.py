"""Papers with Code's evaluation tables."""

import json

from leaderboard.core.disclosure import PART_NAMES
from leaderboard.models import Entry
from leaderboard.models.entries import SETUP
from leaderboard.reports.exports.sheet import Sheet
from leaderboard.reports.tables.rows import Row
from leaderboard.reports.tables.selection import is_listed

TASK = "Semantic Image Annotation"


def write(sheet: Sheet) -> str:
    names = [metric.name for metric in sheet.protocol.metrics]
    datasets = [
        {"dataset": board.title, "sota": {"metrics": names, "rows": list(map(_row, board.present))}}
        for board in sheet.boards
    ]
    return json.dumps([{"task": TASK, "datasets": datasets}], ensure_ascii=False) + "\n"


def _row(row: Row) -> dict[str, object]:
    paper = next(iter(row.refs or row.srcs), None)
    return {
        "model_name": _name(row),
        "paper_title": paper.title if paper else "",
        "paper_url": paper.link if paper else "",
        # The format wants a day, and a reference has only a year.
        "paper_date": f"{paper.year}-01-01" if paper and paper.year else None,
        "metrics": {cell.metric.name: cell.text for cell in row.cells if cell.value is not None},
        "code_links": [{"title": row.method, "url": row.code_url}] if row.code_url else [],
        "uses_additional_data": bool(row.outside_data),
    }


def _name(row: Row) -> str:
    """The format has only the name to say how a row was made, and takes every row to be from a paper."""
    remarks = [
        *(getattr(row, key) for key in SETUP),
        PART_NAMES.get(row.part),
        "withholds predictions" * row.short,
        "scored by AnnoBoard" * (row.origin == Entry.Origin.SCORED),
        "" if is_listed(row) else "unlisted",
    ]
    return f"{row.method} ({', '.join(filter(None, remarks))})" if any(remarks) else row.method
