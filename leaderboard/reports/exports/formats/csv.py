"""A spreadsheet, with the figures as the table shows them."""

import csv
import io
import re

from leaderboard.reports.exports.sheet import Sheet, address, is_listed

# Without it, Excel reads “σ” as two other letters.
BYTE_ORDER_MARK = "\ufeff"
# Where lists are separated by semicolons, a spreadsheet starts a new cell at each, quoted or not.
FORMULA_START = re.compile(r"(^|;)(?=[\s\"]*[-=+@＝＋－＠])")
YES_NO = {True: "yes", False: "no", None: ""}
DETAILS = (
    "derived",
    "year",
    "edition",
    "outside_data",
    "fewer_than_five",
    "listed",
    "authors",
    "note",
    "url",
)


def _inert(text: str) -> str:
    return FORMULA_START.sub(r"\1'", " ".join(text.split()))


def write(sheet: Sheet) -> str:
    writer = csv.writer(text := io.StringIO())
    metrics = [metric.key for metric in sheet.board.protocol.metrics]
    writer.writerow(["board", "method", "origin", "ref", "src", *metrics, *DETAILS])
    for row in sheet.rows:
        writer.writerow(
            [
                _inert(sheet.board.slug),
                _inert(row.method),
                row.origin,
                " ".join(reference.key for reference in row.refs),
                " ".join(reference.key for reference in row.srcs),
                *("" if cell.value is None else cell.text for cell in row.cells),
                " ".join(cell.metric.key for cell in row.cells if cell.derived),
                row.year,
                _inert(row.edition),
                YES_NO[row.outside_data],
                YES_NO[row.short if row.origin == "scored" else None],
                YES_NO[is_listed(row)],
                _inert(row.authors),
                _inert(row.note),
                address(row),
            ]
        )
    return BYTE_ORDER_MARK + text.getvalue()
