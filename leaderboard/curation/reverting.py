"""Undoing one recorded change, as a new change."""

from typing import Any

from django.core.exceptions import ValidationError
from django.db import models

from ..changes import change, changing_tables
from ..models import Board, Dataset, Entry, Reference, User
from ..models.entries import EntryQuerySet
from ..refusals import Refusal
from . import deleting, entries
from .differences import values_of
from .references import edit_reference
from .reviewing import OWNERS_TEXT

State = Entry.State
# An entry's evaluation, owner and anonymity are not here, and neither is an edition's truth.
REVERTIBLE: dict[type[models.Model], tuple[str, ...]] = {
    Entry: (*OWNERS_TEXT, "note", "state", "verdict", "proposed", "merged_into_id"),
    **{
        model: tuple(f.attname for f in model._meta.fields if f.name not in ("id", "added_by"))
        for model in (Board, Dataset, Reference)
    },
}


def revert(record: Any, by: User, why: str) -> None:
    """Set back the fields that a history record changed, unless they have been changed again since."""
    model = record.instance_type
    why = f"Reverted the change of {record.history_date:%Y-%m-%d %H:%M}: {why}"
    with changing_tables():
        thing = model.objects.filter(pk=record.id).first()
        if record.history_type == "-" and not thing and model is not Entry:
            thing = model(pk=record.id, **values_of(record, REVERTIBLE[model]))
            _require_valid(thing)
            vars(thing).update(_history_user=by, _change_reason=why)
            thing.save(force_insert=True)
        elif not thing:
            raise Refusal("It has been deleted since.")
        elif record.history_type != "+":
            _set_back(thing, record, by, why)
        elif model is not Entry:
            deleting.delete(thing, by, why)
        elif not _take_back(Entry.objects.filter(pk=thing.pk), by, why):
            raise Refusal("It is out of the table already.")


def revert_latest(chosen: EntryQuerySet, by: User, why: str) -> list[Entry]:
    """Revert each entry's last change by a curator, where that is possible."""
    with changing_tables():
        curated = Entry.history.filter(id__in=chosen.values("pk"), history_user__in=User.objects.curators())
        latest = {record.id: record for record in curated.order_by("history_id") if _is_revertible(record)}
        return [record.instance for record in latest.values() if _try_revert(record, by, why)]


def _take_back(added: EntryQuerySet, by: User, why: str) -> list[Entry]:
    return entries.edit(added.filter(state__in=entries.IN_PLAY), by, why, {"state": State.HIDDEN})


def _is_revertible(record: Any) -> bool:
    return record.history_type == "+" or bool(_earlier_values(record))


def _try_revert(record: Any, by: User, why: str) -> bool:
    try:
        revert(record, by, why)
    except Refusal:
        return False
    return True


def _earlier_values(record: Any) -> dict[str, Any]:
    earlier = type(record).objects.filter(id=record.id, history_id__lt=record.history_id)
    before = values_of(earlier.latest("history_id"), REVERTIBLE[record.instance_type])
    return {name: value for name, value in before.items() if value != getattr(record, name)}


def _set_back(thing: Any, record: Any, by: User, why: str) -> None:
    if not (values := _earlier_values(record)):
        raise Refusal("This change holds nothing that a curator may undo.")
    if isinstance(thing, Entry):
        _respect_owner(thing, record, values)
    if values_of(thing, values) != values_of(record, values):
        raise Refusal("The same fields have been changed again since. Revert the later change first.")
    vars(thing).update(values)
    _require_valid(thing)
    if not isinstance(thing, Reference):
        change(thing, by, why, **values)
        return
    edit_reference(thing, by, why, **values)
    if "merged_into_id" in values:
        rewrites = Entry.history.filter(
            history_change_reason=record.history_change_reason, history_date__gte=record.history_date
        )
        for rewrite in rewrites:
            _try_revert(rewrite, by, why)


def _respect_owner(entry: Entry, record: Any, values: dict[str, Any]) -> None:
    later = entry.history.filter(history_id__gt=record.history_id)
    if State.WITHDRAWN in (entry.state, values.get("state"), record.state):
        raise Refusal("Only its owner can withdraw an entry or bring it back. Hide it instead.")
    # Otherwise text that nobody reviewed would get into the table.
    if values.get("state") == State.LISTED and later.filter(history_user=entry.owner_id or 0).exists():
        raise Refusal("Its owner has changed it since. Approve it in the review queue instead.")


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
