"""A closed challenge's final ranking. Its rows are read from the history, so nothing later changes them.

Only a curator's verdict does: a disqualified or hidden entry leaves, and those behind it move up.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.contrib.auth.models import AnonymousUser
from django.db.models import Max, Min, Q
from django.urls import reverse
from django.utils.functional import cached_property
from django.utils.text import get_text_list

from leaderboard.core.errors import Refusal
from leaderboard.core.projection import public_entries
from leaderboard.core.times import as_of_text, time_in_words
from leaderboard.models import Board, Entry, Evaluation, Placing, Submission
from leaderboard.services.lifecycle import Transition
from scoring.protocols import Metric

from .exports.citation import Citation
from .exports.options import Options
from .exports.sheet import BoardRows, Sheet, TextColumn
from .tables.query import TableQuery
from .tables.rows import Row, result_cells, rows_for
from .tables.snapshot import Snapshot

State = Entry.State
VERDICTS = (Transition.DISQUALIFY, Transition.HIDE, Transition.MERGE, Transition.RESTORE, Transition.UNDO)


@dataclass(frozen=True)
class Place:
    row: Row
    feedback_rank: int | None
    """Of the participant's best upload, which need not be their final one."""
    tied_with_leader: bool | None
    """Whether the paired test cannot tell it from the leader. None if it was not tested."""


@dataclass(frozen=True)
class Disqualified:
    id: int
    method: str
    authors: str
    reason: str


class Ranking:
    """The ranking as it is now, or `as_of` a day or a time, written as in a table's address."""

    def __init__(self, board: Board, as_of: str | None = None) -> None:
        moment = TableQuery(board, AnonymousUser(), {"as_of": as_of}).snapshot.moment
        if not board.ranked or (moment and moment < board.ranked):
            raise Refusal(
                f"{board} {'had' if board.ranked else 'has'} no final ranking yet.", "not_found", 404
            )
        self.closing = Snapshot(board.ranked)
        self.board = self.closing.board(board)
        self.since_closing = Entry.history.filter(board=board, history_date__gte=board.ranked)
        self.is_past = bool(moment)
        self.moment: datetime = moment or self._last_verdict() or board.ranked

    def _last_verdict(self) -> datetime | None:
        verdicts = self.since_closing.filter(
            id__in=self.board.placings.values("entry_id"), transition__in=[it.name for it in VERDICTS]
        )
        return verdicts.aggregate(last=Max("history_date"))["last"]

    @property
    def metric(self) -> Metric:
        return self.board.protocol.main

    @property
    def title(self) -> str:
        return f"Final ranking of {self.board.title}"

    def _records(self, pick: type[Min | Max], *conditions: Q) -> Any:
        """For each final entry, its first or last record between closing and the ranking's moment."""
        records = self.since_closing.filter(
            *conditions, id__in=self.board.placings.values("entry_id"), history_date__lte=self.moment
        )
        picked = records.order_by().values("id").annotate(record=pick("history_id")).values("record")
        return Entry.history.filter(history_id__in=picked)

    @cached_property
    def _frozen(self) -> dict[int, Any]:
        """The records that it shows, by their entries' ids, with too little for a row."""
        removed = self._records(Max).filter(state__in=Entry.SET_ASIDE)
        # Closing may first have to bring the running table up to date.
        final = Q(state=State.LISTED) & ~Q(transition=Transition.ENTER.name)
        records = self._records(Min, final).exclude(id__in=removed.values("id")).order_by()
        fields = ("history_id", "evaluation_id", "submission_id", "figures")
        return {it.id: it for it in public_entries(records, *fields)}

    @cached_property
    def _placings(self) -> list[Any]:
        fields = ("entry_id", "evaluation_id", "figure", "feedback_figure")
        placings = self.board.placings.values_list(*fields, named=True)
        return [placing for placing in placings if placing.entry_id in self._frozen]

    @cached_property
    def _feedback_ranks(self) -> dict[int, int]:
        fed_back = [placing for placing in self._placings if placing.feedback_figure is not None]
        fed_back.sort(key=lambda placing: (-placing.feedback_figure, placing.entry_id))
        return {placing.entry_id: rank for rank, placing in enumerate(fed_back, 1)}

    @property
    def numbers(self) -> range:
        """Of its places, from 1."""
        return range(1, len(self._placings) + 1)

    def places(self, numbers: Iterable[int]) -> list[Place]:
        """Only those with these numbers, since rows are slow to make by the thousand."""
        if not (placings := {number: self._placings[number - 1] for number in numbers}):
            return []
        ids = [self._frozen[placing.entry_id].history_id for placing in placings.values()]
        records, nobody = Entry.history.filter(pk__in=ids), Entry.objects.none()
        found = rows_for(records, self.board.protocol, snapshot=self.closing, rivals=nobody)
        rows = {row.id: row for row in found}
        tests = self.board.placings.get(entry=self._placings[0].entry_id).tests

        def place(number: int, placing: Any) -> Place:
            row = replace(rows[placing.entry_id], rank=None if placing.figure is None else number)
            # An entry that was set aside at closing may have been restored under another truth.
            if placing.evaluation_id not in (None, self._frozen[row.id].evaluation_id):
                final = Evaluation.objects.get(pk=placing.evaluation_id)
                row = replace(row, cells=result_cells(self.board.protocol, final), part=final.part)
            told_apart = tests.get(str(row.id)) if number <= Placing.LEADERS else None
            tied = None if told_apart is None else not told_apart
            return Place(row, self._feedback_ranks.get(row.id), tied)

        return [place(*numbered) for numbered in placings.items()]

    @cached_property
    def first_places(self) -> list[Place]:
        return self.places(self.numbers[: Placing.LEADERS])

    @cached_property
    def disqualified(self) -> list[Disqualified]:
        records = self._records(Max).filter(state=State.DISQUALIFIED).order_by("id")
        return [
            Disqualified(entry.id, entry.method, entry.authors, entry.verdict)
            for entry in public_entries(records, "authors", "verdict")
        ]

    @property
    def metrics(self) -> list[Metric]:
        """The ranking metric, and then the other leading ones that some row fills."""
        filled = {key for record in self._frozen.values() for key in record.figures} - {self.metric.key}
        return [self.metric, *(it for it in self.board.protocol.metrics if it.leading and it.key in filled)]

    @property
    def how_ranked(self) -> str:
        assert self.board.closes
        return (
            f"The challenge closed at {time_in_words(self.board.closes)}. Each participant's final entry is "
            f"ranked by its unrounded {self.metric.name}."
        )

    @property
    def leaders(self) -> str:
        """What the paired test says of the first places; empty if nothing was tested."""
        tested = [place for place in self.first_places if place.tied_with_leader is not None]
        if not tested:
            return ""
        leader = self._name(self.first_places[0].row)
        if not (tied := [self._name(place.row) for place in tested if place.tied_with_leader]):
            rivals = "the next entry" if len(tested) == 1 else f"each of the next {len(tested)} entries"
            return f"The paired test tells {leader} from {rivals}, at the 5% level."
        names = get_text_list([*tied], "or")
        rest = f" Only {len(tested)} entries were tested." if len(tested) < len(self.numbers) - 1 else ""
        return f"The paired test cannot tell {leader} from {names}, at the 5% level.{rest}"

    def _name(self, row: Row) -> str:
        """Participants often give their methods the same name."""
        is_shared = sum(other.method == row.method for other in self._frozen.values()) > 1
        return f"{row.method} (#{row.rank})" if is_shared else row.method

    @property
    def parameters(self) -> str:
        """The query of an address that will always show this."""
        return urlencode({"as_of": as_of_text(self.moment)}, safe=":")

    @property
    def citation(self) -> Citation:
        address = f"{settings.SITE_URL}{reverse('ranking', args=[self.board.slug])}?{self.parameters}"
        return Citation(f"{self.board.slug}-ranking", self.title, self.moment, address)

    def sheet(self, options: Options, *, contacts: bool = False) -> Sheet:
        """For the exports. `contacts` adds each final upload's time and its owner's address, for curators."""
        places = self.places(self.numbers)
        rows = [place.row for place in places]
        columns = [
            TextColumn("participant", "Participant", [row.authors for row in rows]),
            TextColumn("rank", "Rank", [str(row.rank or "") for row in rows]),
            TextColumn("feedback_rank", "Feedback rank", [str(it.feedback_rank or "") for it in places]),
            *(self._contacts() if contacts else []),
        ]
        verdicts = (f"Disqualified: {entry.method}. {entry.reason}" for entry in self.disqualified)
        return Sheet(
            self.citation.name,
            self.title,
            [BoardRows(self.board, self.board.title, rows)],
            self.citation,
            options,
            extra_columns=[column for column in columns if any(column.values)],
            remarks=[*filter(None, [self.how_ranked, self.leaders]), *verdicts],
        )

    def _contacts(self) -> list[TextColumn]:
        ids = [self._frozen[placing.entry_id].submission_id for placing in self._placings]
        stored = Submission.objects.select_related("owner").in_bulk(ids)
        finals = [stored.get(pk) for pk in ids]
        return [
            TextColumn("uploaded", "Uploaded", [as_of_text(it.created) if it else "" for it in finals]),
            TextColumn("email", "Email", [it.owner.email if it and it.owner else "" for it in finals]),
        ]
