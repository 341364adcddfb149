"""Which values would undo a recorded change, and when nothing may."""

from typing import Any

from django.db import models

from ..models import Board, Dataset, Entry, Reference
from ..refusals import Refusal
from .differences import values_of
from .entries import IN_PLAY
from .reviewing import OWNERS_TEXT

State = Entry.State
SHOWN_ANONYMOUSLY = {"method", "description"}
# An entry's evaluation, owner and anonymity are not here, and neither is an edition's truth.
REVERTIBLE: dict[type[models.Model], tuple[str, ...]] = {
    Entry: (*OWNERS_TEXT, "note", "state", "verdict", "proposed", "merged_into_id"),
    **{
        model: tuple(field.attname for field in model._meta.fields if field.name not in ("id", "added_by"))
        for model in (Board, Dataset, Reference)
    },
}


def replaced_by(record: Any, before: Any) -> dict[str, Any]:
    """The revertible values that a history record overwrote."""
    earlier = values_of(before, REVERTIBLE[record.instance_type])
    return {name: value for name, value in earlier.items() if value != getattr(record, name)}


def undoing(thing: Any, history: list[Any], place: int) -> dict[str, Any]:
    """The values that undo `history[place]`, where `history` is all of the thing's, oldest first."""
    record = history[place]
    if record.history_type == "+":
        if thing.state not in IN_PLAY:
            raise Refusal("It is out of the table already.")
        return {"state": State.HIDDEN}
    if not (values := replaced_by(record, history[place - 1])):
        raise Refusal("This change holds nothing that a curator may undo.")
    if isinstance(thing, Entry):
        _check_entry(thing, values, history[place + 1 :], record)
    if values_of(thing, values) != values_of(record, values):
        raise Refusal("The same fields have been changed again since. Revert the later change first.")
    return values


def _check_entry(entry: Entry, values: dict[str, Any], later: list[Any], record: Any) -> None:
    if State.WITHDRAWN in (entry.state, values.get("state"), record.state):
        raise Refusal("Only its owner can withdraw an entry or bring it back.")

    def owner_wrote(*records: Any) -> bool:
        return bool(entry.owner_id) and any(each.history_user_id == entry.owner_id for each in records)

    # Otherwise text that nobody reviewed would get into the table.
    if values.get("state") == State.LISTED and owner_wrote(*later):
        raise Refusal("Its owner has changed it since. Restore it, or approve it in the review queue.")
    if values.get("proposed") and owner_wrote(record, *later):
        raise Refusal("That would bring back an edit that its owner has since dropped or replaced.")
    if entry.anonymous and values.keys() & SHOWN_ANONYMOUSLY and owner_wrote(record):
        raise Refusal("Its owner's earlier wording could unmask this anonymous entry. Edit it instead.")
    # The queue shows a new entry or an edit, never both.
    if values.get("state", entry.state) == State.WAITING and values.get("proposed", entry.proposed):
        raise Refusal("An entry cannot wait for review together with an edit of it. Hide it instead.")
    if (keeper := values.get("merged_into_id")) and not Entry.objects.listed().filter(pk=keeper).exists():
        raise Refusal("The entry into which it was merged is no longer in the table.")
