"""Which scoring processes are alive, and whether the scheduler is."""

import os
import socket
from datetime import timedelta

import psutil
from django.db.models import QuerySet
from django.db.models.functions import Now

from leaderboard.models import Heartbeat

SCHEDULER = "scheduler"
BEAT = timedelta(seconds=10)


def own_name() -> str:
    return f"{os.getpid()}@{socket.gethostname()}"


def is_local(name: str) -> bool:
    return name.partition("@")[2] == socket.gethostname()


def is_gone(name: str) -> bool:
    """Whether the process is known to be dead, which only its own machine can tell."""
    try:
        return is_local(name) and psutil.Process(int(name.partition("@")[0])).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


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
