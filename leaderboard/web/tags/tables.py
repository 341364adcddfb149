from typing import Any

from django import template
from django.utils.html import format_html, format_html_join

from leaderboard.models import Reference
from leaderboard.reports.rows import Cell
from leaderboard.reports.table_query import TEXT_COLUMNS

register = template.Library()


@register.inclusion_tag("tables/_heading.html", takes_context=True)
def heading(context: Any, column: str, label: str, title: str = "") -> dict[str, object]:
    """A column heading that sorts: text from A, figures from the best, and then the other way round."""
    order, is_text = context["query"].order, column in TEXT_COLUMNS
    direction = {column: "ascending", f"-{column}": "descending"}.get(order)
    ascending_next = direction == "descending" if direction else is_text
    parameters = context["request"].GET.copy()
    parameters.pop("page", None)
    parameters["sort"] = column if ascending_next else f"-{column}"
    return {
        "label": label,
        "title": title,
        "direction": direction,
        "is_text": is_text,
        "link": parameters.urlencode(),
    }


@register.filter
def cite(cited: list[Reference], numbered: list[Reference]) -> str:
    """Links to the page's reference list, as in [1, 2]."""
    places = sorted((numbered.index(reference) + 1, reference.key, reference.title) for reference in cited)
    links = format_html_join(", ", '<a href="#ref-{1}" title="{2}">{0}</a>', places)
    return format_html("[{}]", links) if cited else "–"


@register.filter
def figure_cells(cells: list[Cell]) -> str:
    """A row's figures. Built here, since a template loop takes most of a long table's time."""
    return format_html_join("", '<td class="{}">{}</td>', ((_classes(cell), _figure(cell)) for cell in cells))


def _classes(cell: Cell) -> str:
    # The padding stands in for digits that a paper did not print, and keeps decimal points in line.
    missing_digits = cell.metric.decimals - cell.decimals if "." in cell.text else 0
    return (
        "figure"
        + (" derived" if cell.derived else "")
        + (f" pad{missing_digits}" if missing_digits > 0 else "")
    )


def _figure(cell: Cell) -> str:
    return format_html("<strong>{}</strong>", cell.text) if cell.best else cell.text
