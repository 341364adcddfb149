"""One page of a board's table."""

from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import Q
from django.utils.functional import cached_property

from leaderboard.core.disclosure import released_metrics, shown_evaluation
from leaderboard.models import Board, Entry, Part, Reference, Submission, User

from .columns import derivation
from .query import TableQuery
from .rows import Cell, Row, references_of, rows_by_id, rows_for

PAGE_SIZE = 50
MOST_NAMESAKES = 100
MOST_ELSEWHERE = 12


@dataclass(frozen=True)
class Table:
    query: TableQuery
    page: Page
    rows: list[Row]

    @cached_property
    def references(self) -> list[Reference]:
        return references_of(self.rows)

    @property
    def noted_rows(self) -> list[Row]:
        return [row for row in self.rows if row.note]

    @property
    def derivation(self) -> str:
        return derivation(self.query.protocol, self.rows)

    @property
    def parts(self) -> list[str]:
        """The parts of the test images that its scored rows' figures come from."""
        return list(dict.fromkeys(row.part for row in self.rows if row.origin == Entry.Origin.SCORED))

    @property
    def has_short(self) -> bool:
        return any(row.short for row in self.rows)


def table_page(query: TableQuery, number: Any = 1, size: int = PAGE_SIZE) -> Table:
    count, best = query.summary
    paginator = Paginator(query.entries(), size)
    paginator.count = count
    page = paginator.get_page(number)
    return Table(query, page, rows_for(page.object_list, query.protocol, best, query.snapshot, query.rivals))


def address_in_table(entry: Entry, viewer: User) -> str:
    """The page of its board that shows the entry to this viewer."""
    ids = list(TableQuery(entry.board, viewer).entries().values_list("id", flat=True))
    page = ids.index(entry.pk) // PAGE_SIZE + 1 if entry.pk in ids else 1
    return f"{entry.board.get_absolute_url()}{f'?page={page}' if page > 1 else ''}#entry-{entry.pk}"


@dataclass(frozen=True)
class Standing:
    rank: int
    total: int
    above: Row | None
    below: Row | None


def standing(submission: Submission) -> Standing | None:
    """Where a result ranks, or would rank if it were listed. None if it cannot be set against the table."""
    evaluation, protocol = shown_evaluation(submission), submission.board.protocol
    # A feedback figure cannot be placed among rows that were scored on other images.
    if not evaluation or evaluation.short or evaluation.part == Part.FEEDBACK or not evaluation.is_current:
        return None
    entry = getattr(submission, "entry", None)
    figure = released_metrics(evaluation)[protocol.main_metric]
    if entry and entry.is_listed:
        figure = entry.main_figure
    if figure is None:
        return None
    others = submission.board.entries.ranked().exclude(submission=submission)
    earlier = Q(id__lt=entry.pk) if entry else Q()
    is_ahead = Q(main_figure__gt=figure) | Q(main_figure=figure) & earlier
    ahead, behind = others.filter(is_ahead), others.exclude(is_ahead)
    above, below = ahead.last(), behind.first()
    rows = rows_for(filter(None, [above, below]), protocol)
    return Standing(
        ahead.count() + 1, others.count() + 1, rows[0] if above else None, rows[-1] if below else None
    )


def same_method_elsewhere(row: Row, board: Board) -> list[tuple[Board, Row, Cell]]:
    """Its rows on other boards, each with the board and its main figure."""
    namesakes = Entry.objects.listed().filter(method__iexact=row.method).exclude(board=board)
    entries = list(
        namesakes.select_related("board").order_by("board__position", "board", "id")[:MOST_NAMESAKES]
    )
    rows = rows_by_id(entries)
    return [
        (entry.board, other, other.cell(entry.board.protocol.main_metric))
        for entry in entries
        if is_same_method(row, other := rows[entry.pk])
    ][:MOST_ELSEWHERE]


def is_same_method(a: Row, b: Row) -> bool:
    """A name such as “Baseline” is not enough. Only what the rows show counts, so no link unmasks anybody."""
    return bool(set(a.refs) & set(b.refs)) or (bool(a.authors) and a.authors == b.authors)
