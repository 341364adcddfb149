"""One page of a board's table."""

from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator

from ..models import Reference
from .query import TableQuery
from .rows import Row, references_of, rows_for

PAGE_SIZE = 50


@dataclass(frozen=True)
class Table:
    query: TableQuery
    page: Page
    rows: list[Row]

    @property
    def references(self) -> list[Reference]:
        return references_of(self.rows)

    @property
    def noted_rows(self) -> list[Row]:
        return [row for row in self.rows if row.note]

    @property
    def has_derived(self) -> bool:
        return any(cell.derived for row in self.rows for cell in row.cells)

    @property
    def has_short(self) -> bool:
        return any(row.short for row in self.rows)


def table_page(query: TableQuery, number: Any = 1, size: int = PAGE_SIZE) -> Table:
    count, best = query.summary()
    paginator = Paginator(query.entries(), size)
    paginator.count = count
    page = paginator.get_page(number)
    return Table(query, page, rows_for(page.object_list, query.board.protocol, best))
