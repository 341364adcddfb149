"""Undoing recorded changes, as new changes."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.core.exceptions import ValidationError

from ..changes import change, change_entries, changing_tables
from ..literature.references import cited_keys
from ..models import Entry, Reference, User
from ..models.entries import EntryQuerySet
from ..refusals import Refusal
from . import deleting
from .differences import values_of
from .references import edit_reference
from .undoing import REVERTIBLE, replaced_by, undoing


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
            deleting.delete(thing, by, why)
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
