"""What tables are made of, as it is now or as it stood at a moment. The past is read from the history."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet, Subquery

from leaderboard.models import Board, Edition, Entry, Reference
from leaderboard.models.entries import EntryQuerySet


@dataclass(frozen=True)
class Snapshot:
    moment: datetime | None = None

    def entries(self) -> EntryQuerySet:
        """Entries in every state, or their records. Either way, `id` is the entry's."""
        if not self.moment:
            return Entry.objects.all()
        past = Entry.history.filter(history_date__lte=self.moment).order_by()
        later = past.filter(id=OuterRef("id"), history_id__gt=OuterRef("history_id"))
        return past.filter(~Exists(later)).exclude(history_type="-")

    def references(self, keys: Iterable[str]) -> dict[str, Reference]:
        """The paper that each key stood for. A merged duplicate's key stands for the one that was kept."""
        found = self._references(key__in=set(keys))
        kept = self._references(id__in={paper.merged_into_id for paper in found.values()} - {None})
        return {paper.key: kept.get(paper.merged_into_id, paper) for paper in found.values()}

    def editions(self) -> dict[int, Any]:
        """Every edition or its record, by id, with its truth."""
        if not self.moment:
            return Edition.objects.select_related("truth").in_bulk()
        return self._standing(Edition.history.select_related("truth"))

    def board(self, board: Board) -> Board:
        return self._standing(board.history.all())[board.pk].instance if self.moment else board

    def _references(self, **lookup: Any) -> dict[Any, Reference]:
        if not self.moment:
            return Reference.objects.filter(**lookup).in_bulk()
        return {pk: it.instance for pk, it in self._standing(Reference.history.filter(**lookup)).items()}

    def _standing(self, history: QuerySet[Any]) -> dict[int, Any]:
        """The record of each thing that held at the moment, or its first record if it came later."""
        records: dict[int, Any] = {}
        for record in history.order_by("history_id"):
            if record.history_date <= self.moment or record.id not in records:
                records[record.id] = record
        return records


PRESENT = Snapshot()


def last_change(board: Board) -> datetime:
    """The time since which the board's table has stood as it does now.

    Changes are made in single file, so even one that is under way will bear a later time. A table dated by
    the clock could still gain such a change; one that is dated by this is final.
    """
    histories = (
        Entry.history.filter(board=board),
        Edition.history.filter(board=board),
        Reference.history.filter(history_type="~"),
        board.history.all(),
    )
    latest = (Subquery(records.order_by("-history_id").values("history_date")[:1]) for records in histories)
    return max(filter(None, Board.objects.filter(pk=board.pk).values_list(*latest).get()))
