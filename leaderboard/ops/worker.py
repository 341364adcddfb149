"""What a worker does beside scoring: it stays warm, shows that it is alive, sends mail, and limits memory.

Once it has threads, the parent never opens the database: a child forked at that moment would inherit
SQLite's locks or PostgreSQL's socket.
"""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil
from celery import signals
from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from leaderboard.core.heap import settle_heap
from leaderboard.core.truth_store import load_truth
from leaderboard.models import Edition
from leaderboard.services.queue import presence, tasks
from scoring.reading import warm_up

from .tasks import sweep, tidy

logger = logging.getLogger(__name__)


def _parse_truth() -> None:
    for edition in Edition.objects.with_truth():
        # A job that needs this truth reports what is wrong with it.
        with suppress(Exception):
            edition.board.protocol.catalog(load_truth(edition.current))


def _keep_warm_and_beat() -> None:
    _parse_truth()
    presence.beat(presence.own_name())


def _run_light_tasks() -> None:
    while task := tasks.claim(presence.own_name(), light=True):
        tasks.run(task)


def _repeat(step: Callable[[], None], seconds: float) -> None:
    while True:
        try:
            step()
        except DatabaseError:
            connection.close()
        time.sleep(seconds)


def _limit_memory() -> None:
    """Run by the parent, which a child that is stuck in a library cannot hold up."""
    children: list[psutil.Process] = []
    while True:
        with suppress(psutil.Error):
            children = psutil.Process().children()
        for _ in range(10):
            for child in children:
                with suppress(psutil.Error):
                    memory = child.memory_info()
                    # The pages of a mapped file cost nothing: the system takes them back when it must.
                    if memory.rss - getattr(memory, "shared", 0) > settings.JOB_MEGABYTES * 2**20:
                        logger.error("process %d is past %d MB", child.pid, settings.JOB_MEGABYTES)
                        presence.note_out_of_memory(child.pid)
                        child.kill()
            time.sleep(0.1)


@signals.worker_init.connect
def _warm_up_before_forking(**_: object) -> None:
    warm_up()
    settle_heap()
    with suppress(DatabaseError):
        _parse_truth()
    connection.close()
    threading.Thread(target=_limit_memory, daemon=True).start()


@signals.worker_process_init.connect
def _start_child(**_: object) -> None:
    threading.Thread(target=_repeat, args=(_keep_warm_and_beat, 2), daemon=True).start()
    threading.Thread(target=_repeat, args=(_run_light_tasks, 1), daemon=True).start()


@signals.worker_ready.connect
def _catch_up(**_: object) -> None:
    sweep.delay()
    # A site that never runs for an hour is tidied too.
    tidy.apply_async(countdown=60)
