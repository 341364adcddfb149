"""What the public could see happen to a board's entries. Curators' reasons and names stay private."""

from collections.abc import Iterator
from typing import Any

from ..curation.differences import figures_in_words
from ..models import Board, Entry
from .event import Event

State = Entry.State
SHOWN = {"description": "description", "note": "curator's note", "outside_data": "statement on outside data"}
NAMING = {"authors": "submitter", "ref": "Ref.", "src": "Src.", "code_url": "code link"}
LEAVING = {State.WITHDRAWN: "was withdrawn", State.MERGED: "was merged into another entry"}
NO_LONGER_FITS = "left the table, since its file could not be rescored"
FIELDS = ("id", "history_id", "history_date", "state", "stale", "origin", "anonymous", "method", "printed")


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
