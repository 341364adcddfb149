"""Bringing a site's database up to date. Safe to repeat, and to run on several machines at once."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection

from leaderboard.core.storage import reaching_storage
from leaderboard.services.accounts import curators_group
from leaderboard.services.literature.seed import seed

from .housekeeping import mark_storage

ADVISORY_LOCK = int.from_bytes(b"annobrd")


@contextmanager
def alone_with_schema() -> Iterator[None]:
    if connection.vendor != "postgresql":
        with (settings.DATA_DIR / "preparing.lock").open("a") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
        return
    # On a connection of its own, whose end frees the lock whatever has become of the other.
    holder = connection.copy()
    try:
        holder.cursor().execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
        yield
    finally:
        holder.close()


def prepare() -> None:
    with alone_with_schema():
        call_command("migrate", verbosity=0, interactive=False)
        call_command("createcachetable", verbosity=0)
        with reaching_storage():
            mark_storage()
        curators_group()
        seed()
