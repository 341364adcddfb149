"""Template tags for tables. Cells are built here, since template loops take most of a long table's time."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from django import template
from django.utils.html import format_html, format_html_join

from leaderboard.core.disclosure import PART_NAMES, part_sentence
from leaderboard.core.times import as_of_text
from leaderboard.models import Entry, Reference
from leaderboard.reports.tables.layout import Column
from leaderboard.reports.tables.query import TEXT_COLUMNS
from leaderboard.reports.tables.rows import Cell, Row

register = template.Library()
register.filter("as_of", as_of_text)
register.filter(part_sentence)


@register.filter
def part_name(part: str) -> str:
    """Empty for the whole test set, which goes without saying."""
    return PART_NAMES.get(part, "")


@register.inclusion_tag("tables/_heading.html", takes_context=True)
def heading(context: Any, column: Column) -> dict[str, object]:
    """A column heading that sorts: text from A, figures from the best, and then the other way round."""
    key = column.key
    direction = {key: "ascending", f"-{key}": "descending"}.get(context["query"].order)
    ascending_next = direction == "descending" if direction else key in TEXT_COLUMNS
    return {
        "column": column,
        # A narrow column may break a heading after its equals sign.
        "pieces": re.split("(?<==)(?=..)", column.heading),
        "direction": direction,
        "order": key if ascending_next else f"-{key}",
    }


@register.simple_tag
def row_cells(row: Row, columns: Iterable[Column], references: list[Reference]) -> str:
    figures = {cell.metric.key: cell for cell in row.cells}

    def content(column: Column) -> tuple[str, object]:
        if column.kind == "figure":
            return _figure(figures[column.key])
        if column.kind == "cite":
            return "cite", _ref(row, references) if column.key == "ref" else _cite(row.srcs, references)
        return column.kind, getattr(row, column.key) or "–"

    return _cells(map(content, columns))


@register.filter
def figure_cells(cells: Iterable[Cell]) -> str:
    return _cells(map(_figure, cells))


def _cells(contents: Iterable[tuple[str, object]]) -> str:
    return format_html_join("", '<td class="{}">{}</td>', contents)


def _figure(cell: Cell) -> tuple[str, str]:
    # The padding stands in for digits that a paper did not print, and keeps decimal points in line.
    missing_digits = cell.metric.decimals - cell.decimals if "." in cell.text else 0
    classes = "figure" + " derived" * cell.derived + (f" pad{missing_digits}" if missing_digits > 0 else "")
    return classes, format_html("<strong>{}</strong>", cell.text) if cell.best else cell.text


def _ref(row: Row, references: list[Reference]) -> str:
    if row.refs or (row.origin == Entry.Origin.REPORTED and not row.anonymous):
        return _cite(row.refs, references)
    return format_html("<span>{}</span>", "anonymous" if row.anonymous else "unpublished")


def _cite(cited: Sequence[Reference], numbered: list[Reference]) -> str:
    """Links to the page's reference list, as in [1, 2]."""
    places = sorted((numbered.index(reference) + 1, reference.key, reference.title) for reference in cited)
    links = format_html_join(", ", '<a href="#ref-{1}" title="{2}">{0}</a>', places)
    return format_html("[{}]", links) if cited else "–"
