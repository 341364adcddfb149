from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Any

from leaderboard.models import Board, Dataset, Edition, Entry
from leaderboard.services.literature.figures import figures_in_words

State = Entry.State
SHOWN = {"description": "description", "note": "curator's note", "outside_data": "statement on outside data"}
NAMING = {"authors": "submitter", "ref": "Ref.", "src": "Src.", "code_url": "code link"}
LEAVING = {State.WITHDRAWN: "was withdrawn", State.MERGED: "was merged into another entry"}
NO_LONGER_FITS = "left the table, since its file could not be rescored"
FIELDS = ("id", "history_id", "history_date", "state", "stale", "origin", "anonymous", "method", "printed")


@dataclass(frozen=True, slots=True)
class Event:
    id: str
    when: datetime
    subject: str
    what: str
    entry: int | None = None
    """The entry's id, if the public can open its page."""

    def __str__(self) -> str:
        return f"{self.subject} {self.what}."


def _settings(before: Any, after: Any) -> Iterator[str]:
    if before.title != after.title:
        yield f"was renamed from {before.title} to {after.title}"
    if before.is_open != after.is_open:
        yield f"was {'opened for' if after.is_open else 'closed to'} uploads"
    if before.review != after.review:
        yield f"now lists entries {'after' if after.review else 'without'} review"
    if before.quota != after.quota:
        yield "has the default quota" if after.quota is None else f"allows {after.quota} scored uploads a day"
    if (before.description, before.dataset_id) != (after.description, after.dataset_id):
        yield "has a new description"


def _truth(before: Any, after: Any) -> str:
    version = f"{'hidden' if after.truth.hidden else 'public'} truth, version {after.truth}"
    if not before:
        return f"was added, with {version}"
    if before.truth_id != after.truth_id:
        return f"now has {version}; its scored rows were rescored"
    is_newer = before.scorer_version != after.scorer_version
    return f"was rescored with scorer version {after.scorer_version}" if is_newer else ""


def board_events(board: Board) -> Iterator[Event]:
    records: list[Any] = [None, *board.history.order_by("history_id")]
    for before, after in pairwise(records):
        if what := ", and ".join(_settings(before, after)) if before else "was created":
            yield Event(f"board-{after.pk}", after.history_date, "The board", what)
    for before, after in pairwise(Dataset.history.filter(id=board.dataset_id).order_by("history_id")):
        if (before.description, before.credit) != (after.description, after.credit):
            yield Event(f"dataset-{after.pk}", after.history_date, "The dataset", "has a new description")
    latest: dict[int, Any] = {}
    switched = Edition.history.filter(board=board, truth__isnull=False).select_related("truth")
    for record in switched.order_by("history_id"):
        before, latest[record.id] = latest.get(record.id), record
        if what := _truth(before, record):
            yield Event(f"edition-{record.pk}", record.history_date, f"Edition {record.name}", what)


def _is_public(record: Any) -> bool:
    return bool(record) and record.state == State.LISTED and not record.stale


def _edits(before: Any, after: Any) -> Iterator[str]:
    if before.anonymous and not after.anonymous:
        yield "is no longer anonymous"
        return
    if before.method != after.method:
        yield "was renamed" if after.anonymous else f"was renamed from {before.method}"
    if before.printed != after.printed:
        yield f"was corrected from {figures_in_words(before.printed)} to {figures_in_words(after.printed)}"
    shown = SHOWN if after.anonymous else SHOWN | NAMING
    if changed := [label for name, label in shown.items() if getattr(before, name) != getattr(after, name)]:
        yield f"had its {', '.join(changed)} changed"


def _happening(before: Any, after: Any) -> str:
    if _is_public(before) and _is_public(after):
        return ", and ".join(_edits(before, after))
    if _is_public(after):
        return (
            f"joined the table, {'as reported' if after.origin == Entry.Origin.REPORTED else 'scored here'}"
        )
    if not _is_public(before):
        return ""
    return NO_LONGER_FITS if after.stale else LEAVING.get(after.state, "was taken out of the table")


def _subject(then: Any, now: Any) -> str:
    if now.state == State.HIDDEN:
        return "An entry that a curator has hidden"
    # An earlier name may be one that its owner gave up in order to be anonymous.
    return "An anonymous entry" if then.anonymous else then.method


def entry_events(board: Board) -> list[Event]:
    """In one query. Each entry's latest record is how it stands today."""
    history = Entry.history.filter(board=board).exclude(history_type="-").order_by("history_id")
    latest: dict[int, Any] = {}
    found: list[tuple[Any, Any, str]] = []
    for record in history.values_list(*FIELDS, *SHOWN, *NAMING, named=True).iterator():
        before, latest[record.id] = latest.get(record.id), record
        if what := _happening(before, record):
            found.append((record, record if _is_public(record) else before, what))
    return [
        Event(
            f"entry-{record.history_id}",
            record.history_date,
            _subject(public, latest[record.id]),
            what,
            record.id if _is_public(latest[record.id]) else None,
        )
        for record, public, what in found
        # What a curator has hidden, spam for one, leaves no text but the news that it went.
        if latest[record.id].state != State.HIDDEN or not _is_public(record)
    ]


def newest_first(board: Board) -> list[Event]:
    return sorted([*board_events(board), *entry_events(board)], key=lambda event: event.when)[::-1]
