"""Papers with Code's evaluation tables."""

import json

from leaderboard.models import Entry
from leaderboard.reports.exports.sheet import Sheet, is_listed
from leaderboard.reports.rows import Row

TASK = "Semantic Image Annotation"


def _name(row: Row) -> str:
    """The format has no field for origin, and takes every row to be from a paper."""
    remarks = ["scored by AnnoBoard"] * (row.origin == Entry.Origin.SCORED) + ["unlisted"] * (
        not is_listed(row)
    )
    return f"{row.method} ({', '.join(remarks)})" if remarks else row.method


def _row(row: Row) -> dict[str, object]:
    paper = next(iter(row.refs or row.srcs), None)
    return {
        "model_name": _name(row),
        "paper_title": paper.title if paper else "",
        "paper_url": paper.link if paper else "",
        # The format wants a day, and a reference has only a year.
        "paper_date": f"{paper.year}-01-01" if paper else None,
        "metrics": {cell.metric.heading: cell.text for cell in row.cells if cell.value is not None},
        "code_links": [{"title": row.method, "url": row.code_url}] if row.code_url else [],
        "uses_additional_data": bool(row.outside_data),
    }


def write(sheet: Sheet) -> str:
    names = [metric.heading for metric in sheet.board.protocol.metrics]
    dataset = {"dataset": sheet.board.title, "sota": {"metrics": names, "rows": list(map(_row, sheet.rows))}}
    return json.dumps([{"task": TASK, "datasets": [dataset]}], ensure_ascii=False) + "\n"
