"""Which values would undo a recorded change, and when nothing may."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models

from leaderboard.core.audit import change, change_entries, changing_tables, values_of
from leaderboard.core.errors import Refusal
from leaderboard.models import Board, Dataset, Entry, Reference, User
from leaderboard.models.entries import EntryQuerySet

from .entries import IN_PLAY
from .references import cited_keys, edit_reference, use_of
from .review import OWNERS_TEXT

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
    if (kept := values.get("merged_into_id")) and not Entry.objects.listed().filter(pk=kept).exists():
        raise Refusal("The entry into which it was merged is no longer in the table.")


def revert(record: Any, by: User, why: str) -> None:
    """Set back the fields that a history record changed, unless they have been changed again since."""
    model = record.instance_type
    why = f"Reverted the change of {record.history_date:%Y-%m-%d %H:%M}: {why}"
    with changing_tables():
        thing = model.objects.filter(pk=record.id).first()
        if record.history_type == "-":
            if thing or model is Entry:
                raise Refusal("It is back already." if thing else "It went with its owner's account.")
            _bring_back(model(pk=record.id, **values_of(record, REVERTIBLE[model])), by, why)
        elif not thing:
            raise Refusal("It has been deleted since.")
        elif record.history_type == "+" and model is not Entry:
            delete(thing, by, why)
        else:
            _set_back(thing, record, by, why)


def revert_latest(chosen: EntryQuerySet, by: User, why: str) -> list[Entry]:
    """Revert each entry's last change by a curator, where that is possible."""
    curators = set(User.objects.curators().values_list("pk", flat=True))

    def is_curators(record: Any) -> bool:
        # Whoever changed another's entry was a curator then, even if dismissed since.
        return record.history_user_id in curators or record.history_user_id not in (None, record.owner_id)

    return _revert_last(chosen, is_curators, by, f"Reverted: {why}")


def _revert_last(chosen: EntryQuerySet, is_meant: Callable[[Any], bool], by: User, why: str) -> list[Entry]:
    with changing_tables():
        histories = defaultdict(list)
        for record in Entry.history.filter(id__in=chosen.values("pk")).order_by("history_id"):
            histories[record.id].append(record)
        entries, fields = [], set()
        for entry in chosen:
            history = histories[entry.pk]
            places = [
                place
                for place, record in enumerate(history)
                if is_meant(record) and (not place or replaced_by(record, history[place - 1]))
            ]
            with suppress(Refusal):
                if values := places and undoing(entry, history, places[-1]):
                    vars(entry).update(values)
                    entries.append(entry)
                    fields |= set(values)
        change_entries(entries, by, why, sorted(fields))
    return entries


def _bring_back(thing: Any, by: User, why: str) -> None:
    _require_valid(thing)
    vars(thing).update(_history_user=by, _change_reason=why)
    thing.save(force_insert=True)


def _set_back(thing: Any, record: Any, by: User, why: str) -> None:
    history = list(thing.history.order_by("history_id"))
    values = undoing(thing, history, history.index(record))
    vars(thing).update(values)
    _require_valid(thing)
    (edit_reference if isinstance(thing, Reference) else change)(thing, by, why, **values)
    if isinstance(thing, Reference) and "merged_into_id" in values:
        _cite_again(thing, record, by, why)


def _cite_again(reference: Reference, merger: Any, by: User, why: str) -> None:
    """Undo a merge's rewriting of the entries that cited this one of its references."""
    rewrites = Entry.history.filter(
        history_change_reason=merger.history_change_reason, history_date__gte=merger.history_date
    )
    meant = set(rewrites.values_list("pk", flat=True))
    past = Entry.history.filter(id__in=rewrites.values("id")).values("id", "ref", "src", "proposed")
    citing = {values["id"] for values in past if reference.key in cited_keys(values)}
    _revert_last(Entry.objects.filter(pk__in=citing), lambda record: record.pk in meant, by, why)


def _require_valid(thing: Any) -> None:
    """What it points to may be gone or merged, and its name may be taken."""
    unlinked = [field.name for field in thing._meta.fields if not (field.is_relation or field.unique)]
    empty = [field.name for field in thing._meta.fields if getattr(thing, field.attname) is None]
    try:
        thing.full_clean(exclude=[*unlinked, *empty])
    except ValidationError as error:
        raise Refusal(f"This can no longer be reverted. {' '.join(error.messages)}") from error
    if isinstance(thing, Reference) and thing.merged_into_id:
        chained = Reference.objects.filter(pk=thing.merged_into_id, merged_into__isnull=False)
        if chained.exists() or Reference.objects.filter(merged_into=thing.pk).exists():
            raise Refusal("These references have been merged again since. Revert the later merge first.")


def obstacle(thing: Board | Dataset | Reference) -> str:
    """Why it cannot be deleted; empty if it can."""
    if isinstance(thing, Reference):
        return use_of(thing)
    if isinstance(thing, Dataset):
        return "It has a board." if thing.boards.exists() else ""
    used = thing.editions.exists() or Entry.history.filter(board=thing).exists()
    return "It has truth or entries. Close it instead." if used else ""


def delete(thing: Board | Dataset | Reference, by: User, why: str) -> None:
    with changing_tables():
        if reason := obstacle(thing):
            raise Refusal(f"“{thing}” cannot be deleted. {reason}")
        vars(thing).update(_history_user=by, _change_reason=why)
        thing.delete()
