"""Every write to what the tables show goes through here, and is recorded with who made it and why."""

import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from django.db import connection, models, transaction
from django.utils import timezone
from simple_history.utils import bulk_create_with_history

from leaderboard.models import Entry, Seeded, TablesVersion, User

from .derived import DERIVED, derive

M = TypeVar("M", bound=models.Model)
BATCH = 900


@contextmanager
def changing_tables() -> Iterator[None]:
    """A transaction that outdates every cached page. Its lock also puts such transactions in single file."""
    with transaction.atomic():
        token = uuid.uuid4().hex
        if not TablesVersion.objects.update(token=token):
            TablesVersion.objects.get_or_create(pk=1, defaults={"token": token})
        yield


def change(thing: M, by: User | None, why: str, **values: object) -> M:
    """Save a new dataset, board, edition, reference or entry, or set `values` on a stored one."""
    with changing_tables():
        if thing.pk:
            # Saving writes every field, and someone may have changed the others meanwhile.
            thing.refresh_from_db()
        for name, value in {**values, "_history_user": by, "_change_reason": why}.items():
            setattr(thing, name, value)
        if isinstance(thing, Entry):
            derive([thing])
        thing.save()
    return thing


def change_entries(entries: Sequence[Entry], by: User | None, why: str, fields: Sequence[str] = ()) -> None:
    """Save `fields` of many entries, which the caller has read inside `changing_tables`."""
    with changing_tables():
        derive(entries)
        _update(entries, [*fields, *DERIVED])
        for start in range(0, len(entries), BATCH):
            _record([entry.pk for entry in entries[start : start + BATCH]], by, why)


# These two are plain SQL, since the ORM's bulk writes spend ten times as long on building their statements,
# and every other writer waits meanwhile.
def _update(entries: Sequence[Entry], names: Sequence[str]) -> None:
    fields: list[Any] = [Entry._meta.get_field(name) for name in names]
    assignments = ", ".join(f'"{field.column}" = %s' for field in fields)
    with connection.cursor() as cursor:
        rows = [
            [
                *(field.get_db_prep_save(getattr(entry, field.attname), cursor.db) for field in fields),
                entry.pk,
            ]
            for entry in entries
        ]
        cursor.executemany(f"UPDATE {Entry._meta.db_table} SET {assignments} WHERE id = %s", rows)


def _record(ids: Sequence[int], by: User | None, why: str) -> None:
    """Copy the stored entries into their history."""
    history: Any = Entry.history.model
    copied = [field.attname for field in history.tracked_fields]
    added = {
        "history_date": timezone.now(),
        "history_type": "~",
        "history_change_reason": why,
        **({"history_user_id": by.pk} if by else {}),
    }
    stored = Entry.objects.filter(pk__in=ids).order_by("id")
    select, values = stored.values_list(*copied, *map(models.Value, added.values())).query.sql_with_params()
    columns = ", ".join(f'"{name}"' for name in [*copied, *added])
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {history._meta.db_table} ({columns}) {select}", values)


def add_entries(entries: Sequence[Entry], by: User | None, why: str) -> None:
    with changing_tables():
        derive(entries)
        bulk_create_with_history(entries, Entry, batch_size=200, default_user=by, default_change_reason=why)


def values_of(thing: object, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(thing, name) for name in names}


def first_time(key: str) -> bool:
    return Seeded.objects.get_or_create(key=key)[1]
