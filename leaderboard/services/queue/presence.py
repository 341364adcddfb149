"""Which scoring processes are alive, and whether the scheduler is."""

import os
import socket
from contextlib import suppress
from datetime import timedelta

import psutil
from django.conf import settings
from django.db.models import QuerySet
from django.db.models.functions import Now

from leaderboard.models import Heartbeat

SCHEDULER = "scheduler"
BEAT = timedelta(seconds=10)
OUT_OF_MEMORY = ".out-of-memory"


def _name(pid: int) -> str:
    return f"{pid}@{socket.gethostname()}"


def own_name() -> str:
    return _name(os.getpid())


def is_local(name: str) -> bool:
    return name.partition("@")[2] == socket.gethostname()


def is_gone(name: str) -> bool:
    """Whether the process is known to be dead, which only its own machine can tell."""
    try:
        return is_local(name) and psutil.Process(int(name.partition("@")[0])).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def note_out_of_memory(pid: int) -> None:
    """Say why a process is being killed. It goes into a file, as the killer cannot open the database."""
    with suppress(OSError):
        (settings.DATA_DIR / "incoming" / f"{_name(pid)}{OUT_OF_MEMORY}").touch()


def take_out_of_memory() -> list[str]:
    """This machine's processes that have been killed for their memory since the last call."""
    notes = [
        note for note in (settings.DATA_DIR / "incoming").glob(f"*{OUT_OF_MEMORY}") if is_gone(note.stem)
    ]
    for note in notes:
        note.unlink(missing_ok=True)
    return [note.stem for note in notes]


def beat(name: str) -> None:
    if not Heartbeat.objects.filter(name=name, seen__gt=Now() - BEAT).exists():
        Heartbeat.objects.update_or_create(name=name, defaults={"seen": Now()})


def _recent() -> QuerySet[Heartbeat]:
    return Heartbeat.objects.filter(seen__gt=Now() - 4 * BEAT)


def workers() -> list[Heartbeat]:
    processes = _recent().filter(name__contains="@").order_by("name")
    return [process for process in processes if not is_gone(process.name)]


def scheduler_is_running() -> bool:
    return _recent().filter(name=SCHEDULER).exists()
