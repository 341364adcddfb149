from typing import Any
from urllib.parse import urlencode

from django import template
from django.utils import timezone

from ..analysis import detail, presenting
from ..analysis.wins import WordGap
from ..charts.data import charts_of
from ..exports.citing import cite_table
from ..exports.formats import FORMATS, Format
from ..models import Evaluation
from ..tables.query import TableQuery
from ..tables.rows import result_cells

register = template.Library()


@register.inclusion_tag("analysis/_detail.html", takes_context=True)
def result_detail(context: Any, evaluation: Evaluation) -> dict[str, object]:
    if not (found := detail.result_detail(evaluation)):
        return {}
    protocol, order = context["board"].protocol, context["request"].GET.get("sort", "")
    headings, word_rows = presenting.word_table(found.words, order) if found.words else ([], "")
    return {
        "detail": found,
        "unit": protocol.unit,
        "lines": presenting.metric_lines(result_cells(protocol, evaluation), found),
        "curve": presenting.curve(found.retrieval) if found.retrieval else None,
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
