"""Every write to what the tables show goes through here, and is recorded with who made it and why.

All that is written inside one outermost `changing_tables` or `recording` block is one `Action`, which
curators see as one item and undo as a whole.
"""

import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from django.db import models, transaction
from django.utils import timezone

from leaderboard.models import Action, Entry, Seeded, TablesVersion, User

from .derived import derive
from .errors import Refusal

M = TypeVar("M", bound=models.Model)
BATCH = 500

_current: ContextVar[Action | None] = ContextVar("action", default=None)


@contextmanager
def changing_tables(by: User | None = None) -> Iterator[Action]:
    """A transaction that outdates every cached page. Its lock also puts such transactions in single file.

    An account is deleted under that lock too, so `by` and all that is theirs exist until the block ends.
    """
    outer = _current.get()
    action = outer or Action()
    stored = action.pk
    with transaction.atomic():
        if not outer:
            token = uuid.uuid4().hex
            if not TablesVersion.objects.update(token=token):
                TablesVersion.objects.get_or_create(pk=1, defaults={"token": token})
            # Taken under the lock, so that actions are dated in the order in which they took effect.
            action.when = timezone.now()
        if by and by != action.by and not User.objects.filter(pk=by.pk).exists():
            raise Refusal("This account has been deleted.", "unauthenticated", 401)
        reset = _current.set(action)
        try:
            yield action
        except BaseException:
            # If this block stored the action, that is rolled back with it.
            action.pk = stored
            raise
        finally:
            _current.reset(reset)


@contextmanager
def recording(what: str, by: User | None, why: str) -> Iterator[Action]:
    """`changing_tables`, which also describes the action, unless an outer block or earlier write has."""
    with changing_tables(by) as action:
        if action.what:
            yield action
            return
        action.what, action.by, action.by_curator, action.why = what, by, bool(by and by.is_staff), why
        try:
            yield action
        finally:
            if not action.pk:
                action.what = ""


def _stored(action: Action) -> Action:
    """An action is stored with its first write, so that one which changes nothing leaves no trace."""
    if not action.pk:
        action.save()
    return action


def change(thing: M, by: User | None, why: str, **values: object) -> M:
    """Save a new dataset, board, edition or reference, or set `values` on a stored one."""
    is_new = thing._state.adding
    with recording("Added" if is_new else "Edited", by, why) as action:
        if not is_new:
            # Saving writes every field, and someone may have changed the others meanwhile.
            thing.refresh_from_db()
        for name, value in values.items():
            setattr(thing, name, value)
        vars(thing).update(_action=_stored(action), _history_user=by, _change_reason=why)
        thing.save()
    return thing


def remove(thing: models.Model, by: User | None, why: str) -> None:
    """Delete something that has a history, which stays."""
    with recording("Deleted", by, why) as action:
        vars(thing).update(_action=_stored(action), _history_user=by, _change_reason=why)
        thing.delete()


def save_entries(entries: Sequence[Entry], transition: str, by: User | None, why: str) -> None:
    """Store and record entries that are all new, or all read under the lock, for `services.lifecycle`."""
    if not entries:
        return
    is_new = entries[0]._state.adding
    fields = [field.name for field in Entry._meta.fields if not field.primary_key]
    # Overwriting rows by inserting them again is many times faster than `bulk_update`.
    overwrite: dict[str, Any] = {"update_conflicts": True, "unique_fields": ["id"], "update_fields": fields}
    with recording("Added" if is_new else "Edited", by, why) as action:
        derive(entries)
        Entry.objects.bulk_create(entries, BATCH, **({} if is_new else overwrite))
        Entry.history.bulk_history_create(
            entries,
            BATCH,
            update=not is_new,
            default_user=by,
            default_change_reason=why,
            default_date=action.when,
            custom_historical_attrs={"action": _stored(action), "transition": transition},
        )


def values_of(thing: object, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(thing, name) for name in names}


def first_time(key: str) -> bool:
    return Seeded.objects.get_or_create(key=key)[1]
