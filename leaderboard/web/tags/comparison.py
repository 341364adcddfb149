"""The parts that other pages include: a result's detail, charts, export buttons and the citation."""

from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from django import template

from leaderboard.core.disclosure import part_explained
from leaderboard.models import Board, Evaluation
from leaderboard.reports.charts.data import charts_of
from leaderboard.reports.comparison import detail, detail_layout
from leaderboard.reports.comparison.gaps import WordGap
from leaderboard.reports.exports.citation import cite_table
from leaderboard.reports.exports.formats import FORMATS, Format
from leaderboard.reports.exports.legend import legend, lettered_footnotes, symbols
from leaderboard.reports.exports.options import SCALES, column_choices
from leaderboard.reports.exports.sheet import Sheet
from leaderboard.reports.tables.query import TableQuery
from leaderboard.reports.tables.rows import Cell, Row, result_cells
from leaderboard.reports.tables.selection import id_of, parameter_values

register = template.Library()
register.filter(part_explained)
FEWEST_ROWS_TO_DRAW = 5


@register.inclusion_tag("comparison/_detail.html", takes_context=True)
def result_detail(context: Any, evaluation: Evaluation) -> dict[str, object]:
    if not (found := detail.result_detail(evaluation)):
        return {"missing": not evaluation.truth.hidden}
    protocol, request = context["board"].protocol, context["request"]
    share, view = protocol.main, [request.GET.get(it, "") for it in ("sort", "page")]
    return {
        "request": request,
        "board": context["board"],
        "detail": found,
        "unit": protocol.unit,
        "percent": share.percent,
        "lines": detail_layout.metric_lines(result_cells(protocol, evaluation), found),
        "curve": detail_layout.curve(found.retrieval) if found.retrieval else None,
        "words": detail_layout.word_table(found.words, share, *view) if found.words else None,
    }


@register.inclusion_tag("tables/_charts.html")
def board_charts(query: TableQuery) -> dict[str, object]:
    """Links lead to many dated views and to many with a few rows. Those get buttons, which crawlers leave."""
    filters = {name: value for name, value in query.parameters.items() if name != "sort"}
    count, _ = query.summary
    is_drawn = not filters or ("as_of" not in filters and count >= FEWEST_ROWS_TO_DRAW)
    charts = [chart for chart in charts_of(query.board.protocol).values() if chart.has_points(query)]
    return _addresses(query.board, filters) | {"charts": charts, "is_drawn": is_drawn}


@register.inclusion_tag("tables/_charts.html")
def own_charts(board: Board, ids: Sequence[str]) -> dict[str, object]:
    """The board's charts, with these results of the viewer's in them."""
    charts = charts_of(board.protocol).values()
    return _addresses(board, {"entry": ",".join(ids)}) | {
        "charts": charts,
        "is_drawn": True,
        "names_board": True,
    }


def _addresses(board: Board, parameters: dict[str, str]) -> dict[str, object]:
    return {
        "board": board,
        "parameters": parameters,
        "light": f"?{urlencode(parameters)}" if parameters else "",
        "dark": f"?{urlencode(parameters | {'theme': 'dark'})}",
    }


@register.inclusion_tag("tables/_citation.html")
def table_citation(query: TableQuery) -> dict[str, object]:
    return {"citation": cite_table(query)}


@register.simple_tag
def export_formats() -> dict[str, Format]:
    return FORMATS


@register.inclusion_tag("comparison/_export.html", takes_context=True)
def export_controls(context: Any, board: Board, address: str = "") -> dict[str, object]:
    """Buttons and options for a form with ticks. They export the board, or `address` plus an extension."""
    parameters = context["request"].GET
    return {
        "address": address or board.get_absolute_url().rstrip("/"),
        "formats": FORMATS,
        "columns": column_choices(board.protocol),
        "chosen_columns": parameter_values(parameters.getlist("column")),
        "scales": SCALES,
        "chosen_scale": parameters.get("scale", ""),
    }


@register.inclusion_tag("comparison/_sheet.html")
def sheet_table(sheet: Sheet, label: str, ticked: bool = False) -> dict[str, object]:
    """A sheet as a table with a tick box on each line, which stands for all of that line's rows."""
    notes = lettered_footnotes(sheet)
    lines = [
        (line, ",".join(str(id_of(row)) for row in line.rows), ",".join(own) + symbols(line))
        for line, own in zip(sheet.lines, notes, strict=True)
    ]
    return {
        "sheet": sheet,
        "label": label,
        "ticked": ticked,
        "lines": lines,
        "footnotes": {letter: note for own in notes for letter, note in own.items()},
        "legend": legend(sheet, sheet.lines),
    }


@register.filter
def main_cell(row: Row, board: Board) -> Cell:
    return row.cell(board.protocol.main_metric)


@register.filter
def as_share(value: float, board: Board) -> str:
    """Written as the board writes its main metric."""
    return board.protocol.main.format(value)


@register.filter
def word_list(gaps: list[WordGap]) -> str:
    return ", ".join(gap.word for gap in gaps)
