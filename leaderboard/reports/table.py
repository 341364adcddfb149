"""One page of a board's table."""

from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import Q

from leaderboard.core.disclosure import released_metrics
from leaderboard.models import Board, Entry, Reference, Submission, User

from .rows import Cell, Row, references_of, rows_by_id, rows_for
from .table_query import TableQuery

PAGE_SIZE = 50
MOST_NAMESAKES = 100
MOST_SHOWN = 12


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


@dataclass(frozen=True)
class Standing:
    rank: int
    total: int
    above: Row | None
    below: Row | None


def _ahead_of(main_figure: float | None, entry: Entry | None) -> Q:
    return (
        Q(main_figure__gt=main_figure) | Q(main_figure=main_figure, id__lt=entry.pk)
        if entry
        else Q(main_figure__gte=main_figure)
    )


def standing(submission: Submission) -> Standing:
    assert submission.evaluation
    protocol, entry = submission.board.protocol, getattr(submission, "entry", None)
    is_ahead = _ahead_of(released_metrics(submission.evaluation)[protocol.main_metric], entry)
    others = Entry.objects.filter(board=submission.board).listed().exclude(pk=entry.pk if entry else 0)
    ahead, behind = others.filter(is_ahead), others.exclude(is_ahead).exclude(main_figure=None)
    above, below = ahead.order_by("main_figure", "-id").first(), behind.order_by("-main_figure", "id").first()
    rows = rows_for(filter(None, [above, below]), protocol)
    return Standing(
        ahead.count() + 1, others.count() + 1, rows[0] if above else None, rows[-1] if below else None
    )


def address_in_table(entry: Entry, viewer: User) -> str:
    ahead = (
        Entry.objects.filter(board=entry.board)
        .in_table_for(viewer)
        .filter(_ahead_of(entry.main_figure, entry))
    )
    page = ahead.count() // PAGE_SIZE + 1
    return f"{entry.board.get_absolute_url()}{f'?page={page}' if page > 1 else ''}#entry-{entry.pk}"


def _is_same_method(a: Row, b: Row) -> bool:
    """A name such as “Baseline” is not enough. Only what the rows show counts, so no link unmasks anybody."""
    if set(a.refs) & set(b.refs):
        return True
    return bool(a.authors) and a.authors == b.authors


def same_method_elsewhere(row: Row, board: Board) -> list[tuple[Board, Row, Cell]]:
    """Each with its board and its leading figure."""
    namesakes = Entry.objects.listed().filter(method__iexact=row.method).exclude(board=board)
    entries = list(
        namesakes.select_related("board").order_by("board__position", "board", "id")[:MOST_NAMESAKES]
    )
    rows = rows_by_id(entries)
    return [
        (entry.board, other, cell)
        for entry in entries
        if _is_same_method(row, other := rows[entry.pk])
        for cell in other.cells
        if cell.metric.key == entry.board.protocol.main_metric
    ][:MOST_SHOWN]
