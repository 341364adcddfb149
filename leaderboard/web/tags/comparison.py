from typing import Any
from urllib.parse import urlencode

from django import template
from django.utils import timezone

from leaderboard.models import Evaluation
from leaderboard.reports import detail, detail_layout
from leaderboard.reports.charts.data import charts_of
from leaderboard.reports.comparison import WordGap
from leaderboard.reports.exports.citation import cite_table
from leaderboard.reports.exports.formats import FORMATS, Format
from leaderboard.reports.rows import result_cells
from leaderboard.reports.table_query import TableQuery

register = template.Library()


@register.inclusion_tag("analysis/_detail.html", takes_context=True)
def result_detail(context: Any, evaluation: Evaluation) -> dict[str, object]:
    if not (found := detail.result_detail(evaluation)):
        return {}
    protocol, order = context["board"].protocol, context["request"].GET.get("sort", "")
    headings, word_rows = detail_layout.word_table(found.words, order) if found.words else ([], "")
    return {
        "detail": found,
        "unit": protocol.unit,
        "lines": detail_layout.metric_lines(result_cells(protocol, evaluation), found),
        "curve": detail_layout.curve(found.retrieval) if found.retrieval else None,
        "headings": headings,
        "word_rows": word_rows,
    }


@register.inclusion_tag("tables/_charts.html")
def board_charts(query: TableQuery) -> dict[str, object]:
    filters = {name: value for name, value in query.parameters.items() if name != "sort"}
    return {
        "board": query.board,
        "charts": charts_of(query.board.protocol).values(),
        "light": f"?{urlencode(filters)}" if filters else "",
        "dark": f"?{urlencode(filters | {'theme': 'dark'})}",
    }


@register.inclusion_tag("tables/_citation.html")
def table_citation(query: TableQuery) -> dict[str, object]:
    return {"citation": cite_table(query, timezone.now().date())}


@register.simple_tag
def export_formats() -> dict[str, Format]:
    return FORMATS


@register.filter
def word_list(gaps: list[WordGap]) -> str:
    return ", ".join(gap.word for gap in gaps)
