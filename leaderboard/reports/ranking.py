"""A closed challenge's final ranking. Its rows are read from the history, so nothing later changes them.

Only a curator's verdict does: a disqualified or hidden entry leaves, and those behind it move up.
"""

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
from leaderboard.models import Board, Entry, Placing, Submission
from leaderboard.services.lifecycle import Transition
from scoring.protocols import Metric

from .exports.citation import Citation
from .exports.options import Options
from .exports.sheet import BoardRows, Sheet, TextColumn
from .tables.columns import filled_metrics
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
    def _frozen(self) -> Any:
        removed = self._records(Max).filter(state__in=Entry.SET_ASIDE)
        # Closing may first have to bring the running table up to date.
        final = Q(state=State.LISTED) & ~Q(transition=Transition.ENTER.name)
        return self._records(Min, final).exclude(id__in=removed.values("id"))

    @cached_property
    def places(self) -> list[Place]:
        rows = {row.id: row for row in rows_for(self._frozen, self.board.protocol, snapshot=self.closing)}
        placings = [placing for placing in self.board.placings.all() if placing.entry_id in rows]
        fed_back = [placing for placing in placings if placing.feedback_figure is not None]
        fed_back.sort(key=lambda placing: (-(placing.feedback_figure or 0), placing.entry_id))
        feedback_ranks = {placing.entry_id: rank for rank, placing in enumerate(fed_back, 1)}
        tests = placings[0].tests if placings else {}
        shown = dict(self._frozen.values_list("id", "evaluation_id"))

        def place(rank: int, placing: Placing) -> Place:
            row = replace(rows[placing.entry_id], rank=None if placing.figure is None else rank)
            # An entry that was set aside at closing may have been restored under another truth.
            if shown[row.id] != placing.evaluation_id and (final := placing.evaluation):
                row = replace(row, cells=result_cells(self.board.protocol, final), part=final.part)
            told_apart = tests.get(str(row.id)) if rank <= Placing.LEADERS else None
            return Place(row, feedback_ranks.get(row.id), None if told_apart is None else not told_apart)

        return [place(rank, placing) for rank, placing in enumerate(placings, 1)]

    @cached_property
    def disqualified(self) -> list[Disqualified]:
        records = self._records(Max).filter(state=State.DISQUALIFIED).order_by("id")
        return [
            Disqualified(entry.id, entry.method, entry.authors, entry.verdict)
            for entry in public_entries(records, "authors", "verdict")
        ]

    @cached_property
    def rows(self) -> list[Row]:
        return [place.row for place in self.places]

    @property
    def metrics(self) -> list[Metric]:
        """The ranking metric, and then the others with which its protocol's tables lead."""
        filled = filled_metrics(self.board.protocol, self.rows)
        return [self.metric, *(metric for metric in filled if metric.leading and metric != self.metric)]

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
        tested = [place for place in self.places if place.tied_with_leader is not None]
        if not tested:
            return ""
        leader = self._name(self.rows[0])
        if not (tied := [self._name(place.row) for place in tested if place.tied_with_leader]):
            rivals = "the next entry" if len(tested) == 1 else f"each of the next {len(tested)} entries"
            return f"The paired test tells {leader} from {rivals}, at the 5% level."
        names = get_text_list([*tied], "or")
        rest = f" Only {len(tested)} entries were tested." if len(tested) < len(self.places) - 1 else ""
        return f"The paired test cannot tell {leader} from {names}, at the 5% level.{rest}"

    def _name(self, row: Row) -> str:
        """Participants often give their methods the same name."""
        is_shared = sum(other.method == row.method for other in self.rows) > 1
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
        columns = [
            TextColumn("participant", "Participant", [row.authors for row in self.rows]),
            TextColumn("rank", "Rank", [str(row.rank or "") for row in self.rows]),
            TextColumn("feedback_rank", "Feedback rank", [str(it.feedback_rank or "") for it in self.places]),
            *(self._contacts() if contacts else []),
        ]
        verdicts = (f"Disqualified: {entry.method}. {entry.reason}" for entry in self.disqualified)
        return Sheet(
            self.citation.name,
            self.title,
            [BoardRows(self.board, self.board.title, self.rows)],
            self.citation,
            options,
            extra_columns=[column for column in columns if any(column.values)],
            remarks=[*filter(None, [self.how_ranked, self.leaders]), *verdicts],
        )

    def _contacts(self) -> list[TextColumn]:
        ids = dict(self._frozen.values_list("id", "submission_id"))
        stored = Submission.objects.select_related("owner").in_bulk(ids.values())
        finals = [stored.get(ids[row.id]) for row in self.rows]
        return [
            TextColumn("uploaded", "Uploaded", [as_of_text(it.created) if it else "" for it in finals]),
            TextColumn("email", "Email", [it.owner.email if it and it.owner else "" for it in finals]),
        ]
