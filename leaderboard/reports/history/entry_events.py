"""A board's public change history, told from the records. Only what the public could see is in it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from django.db.models import Case, F, OuterRef, Q, QuerySet, Subquery, TextField, Value, When
from django.db.models.functions import Cast, Coalesce, JSONArray
from django.db.models.lookups import Exact
from django.utils.functional import cached_property

from leaderboard.core.projection import IS_NAMED, NAMELESS, NAMING_FIELDS, public_entries
from leaderboard.models import Board, Entry
from leaderboard.models.entries import LISTED
from leaderboard.reports.tables.rows import SETUP_HEADINGS
from leaderboard.services.lifecycle import Transition
from leaderboard.services.literature.figures import figures_in_words
from scoring.protocols import PROTOCOLS

from .board_events import Event, board_events

State = Entry.State
# How the history names a change of each field.
DETAILS = {
    "description": "description",
    "note": "curator's note",
    "outside_data": "statement on outside data",
    **{name: heading.lower() for name, heading in SETUP_HEADINGS.items()},
    **dict(zip(NAMING_FIELDS, ("submitter", "Ref.", "Src.", "code link"), strict=True)),
}
LEAVING = {
    State.WITHDRAWN: "was withdrawn",
    State.MERGED: "was merged into another entry",
    State.RETRACTED: "was taken back by a curator",
    State.DISQUALIFIED: "was disqualified",
}
NO_LONGER_FITS = "left the table, since its file could not be rescored"
IN_TABLE = LISTED & ~Q(history_type="-")
Records = QuerySet[Any]


class History:
    """A board's events, the newest first. A slice of it reads only as far back as it must."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self.records = _public_changes(Entry.history.filter(board=board))

    @cached_property
    def _board_events(self) -> list[Event]:
        return sorted(board_events(self.board), key=lambda event: event.when)[::-1]

    def count(self) -> int:
        return self.records.count() + len(self._board_events)

    def __getitem__(self, part: slice) -> list[Event]:
        dated: list[tuple[datetime, Any]] = [*self.records.values_list("history_date", "pk")[: part.stop]]
        dated += [(event.when, event) for event in self._board_events]
        chosen = [it for _, it in sorted(dated, key=lambda pair: pair[0], reverse=True)[part]]
        changes = _changes([it for it in chosen if isinstance(it, int)])
        return [changes[it].event if isinstance(it, int) else it for it in chosen]


@dataclass(frozen=True)
class PublicChange:
    """What one record did to its entry. The three are public entries, and `before` is None for a new one."""

    before: Any
    after: Any
    today: Any

    @property
    def has_page(self) -> bool:
        """Whether the entry's address is still a page of its own, if only to say that the row has left."""
        return not self.today.is_hidden and self.today.state != State.MERGED

    @property
    def event(self) -> Event:
        shown = self.after if self.after.in_table else self.before
        subject = NAMELESS if shown.anonymous else shown.method
        return Event(
            f"entry-{self.after.history_id}",
            self.after.history_date,
            "An entry that a curator has hidden" if self.today.is_hidden else subject,
            self._what(),
            self.after.id if self.has_page else None,
        )

    @property
    def just_before(self) -> datetime:
        return self.after.history_date - timedelta(microseconds=1)

    def _what(self) -> str:
        before, after = self.before, self.after
        if not after.in_table:
            return NO_LONGER_FITS if after.stale else LEAVING.get(after.state, "was taken out of the table")
        if before and before.in_table:
            return ", and ".join(_edits(before, after)) or "was edited"
        how = "as reported" if after.origin == Entry.Origin.REPORTED else "scored here"
        return f"joined the table, {how}"


def departure(entry_id: int) -> PublicChange | None:
    """How an entry left its table, unless it never stood in one or is there still."""
    latest = _public_changes(Entry.history.filter(id=entry_id)).values_list("pk", flat=True).first()
    change = _changes([latest])[latest] if latest else None
    return change if change and not change.after.in_table else None


def _public_changes(records: Records) -> Records:
    """The records that changed what the public saw, the newest first. Taking a name off is not announced."""
    unnamed = ("method", "printed", "submission_id", *(name for name in DETAILS if name not in NAMING_FIELDS))
    named = IN_TABLE & IS_NAMED & _differs("anonymous", *NAMING_FIELDS)
    # What a curator has hidden, spam for one, leaves nothing but the news that it went.
    shown = records.filter(~IN_TABLE | ~_is_hidden())
    return shown.filter(_differs(*unnamed) | named).order_by("-history_id")


def _differs(*fields: str) -> Q:
    """Whether the table showed other values of these fields, or none, before a record."""
    values = Case(When(IN_TABLE, then=Cast(JSONArray(*fields), TextField())), output_field=TextField())
    shown = Coalesce(values, Value(""), output_field=TextField())
    return ~Q(Exact(shown, Coalesce(_previous(shown), Value(""), output_field=TextField())))


def _previous(value: Any) -> Subquery:
    earlier = Entry.history.filter(id=OuterRef("id"), history_id__lt=OuterRef("history_id"))
    return Subquery(earlier.order_by("-history_id").values_list(value)[:1])


def _is_hidden() -> Q:
    """Whether a record's entry is hidden today. Older records call it withdrawn once its owner had left."""
    is_unhiding = Q(transition__in=[Transition.UNHIDE.name, Transition.UNDO.name])
    states = Entry.history.filter(~Q(state=State.WITHDRAWN) | is_unhiding, id=OuterRef("id"))
    last = Subquery(states.order_by("-history_id").values("state")[:1])
    return Q(Exact(Coalesce(last, Value("")), State.HIDDEN))


def _changes(record_ids: Iterable[int]) -> dict[int, PublicChange]:
    latest = Entry.history.filter(id=OuterRef("id")).order_by("-history_id").values("pk")[:1]
    records = Entry.history.filter(pk__in=record_ids)
    trios = list(records.values_list(_previous("pk"), "pk", Subquery(latest)))
    needed = Entry.history.filter(pk__in={pk for trio in trios for pk in trio})
    added = {"in_table": IN_TABLE, "is_hidden": _is_hidden(), "protocol_key": F("board__protocol_key")}
    fields = ("history_id", "history_date", "state", "stale", "origin", "board_id", "printed", *DETAILS)
    entries = public_entries(needed.annotate(**added), "submission_id", *fields, *added)
    found = {it.history_id: it for it in entries}
    return {
        after: PublicChange(found.get(before), found[after], found[today]) for before, after, today in trios
    }


def _edits(before: Any, after: Any) -> Iterator[str]:
    if before.anonymous and not after.anonymous:
        yield "is no longer anonymous"
        return
    if before.submission_id != after.submission_id:
        is_new_name = before.method != after.method and not after.anonymous
        yield f"took the place of {before.method if is_new_name else 'another upload by its participant'}"
    elif before.method != after.method:
        yield "was renamed" if after.anonymous else f"was renamed from {before.method}"
    if before.printed != after.printed:
        old, new = (figures_in_words(it.printed, PROTOCOLS[after.protocol_key]) for it in (before, after))
        yield f"was corrected from {old} to {new}"
    changed = [name for name in DETAILS if getattr(before, name) != getattr(after, name)]
    if labels := [DETAILS[name] for name in changed if not (after.anonymous and name in NAMING_FIELDS)]:
        yield f"had its {', '.join(labels)} changed"
