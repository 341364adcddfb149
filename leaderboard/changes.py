"""Every write to what the tables show goes through here, and is recorded with who made it and why."""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from django.db import models, transaction
from simple_history.utils import bulk_create_with_history

from .entries.deriving import DERIVED, derive
from .models import Entry, Stamp, User

M = TypeVar("M", bound=models.Model)


@contextmanager
def changing_tables() -> Iterator[None]:
    """A transaction that outdates every cached page. Its lock also puts such transactions in single file."""
    with transaction.atomic():
        token = uuid.uuid4().hex
        if not Stamp.objects.update(token=token):
            Stamp.objects.get_or_create(pk=1, defaults={"token": token})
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
        # An upsert, since `bulk_update` spends most of its time on building its CASE expressions.
        Entry.objects.bulk_create(
            entries, 200, update_conflicts=True, unique_fields=["id"], update_fields=[*fields, *DERIVED]
        )
        Entry.history.bulk_history_create(
            entries, 200, update=True, default_user=by, default_change_reason=why
        )


def add_entries(entries: Sequence[Entry], by: User | None, why: str) -> None:
    with changing_tables():
        derive(entries)
        bulk_create_with_history(entries, Entry, batch_size=200, default_user=by, default_change_reason=why)
