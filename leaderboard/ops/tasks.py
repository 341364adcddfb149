"""Celery's tasks. None takes an argument, so a message that is lost or repeated changes nothing."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError, close_old_connections

from leaderboard.celery import app
from leaderboard.core.background import wake
from leaderboard.models import Job
from leaderboard.services.challenges import standings
from leaderboard.services.queue import evaluation, jobs, leases, presence, rescoring, tasks

from . import housekeeping

logger = logging.getLogger(__name__)


@contextmanager
def _with_database() -> Iterator[None]:
    close_old_connections()
    try:
        yield
    except (OperationalError, InterfaceError) as error:
        logger.warning("waiting for the database: %r", error)


def _wake_if_needed() -> None:
    if jobs.claimable().exists() or tasks.claimable(light=False).exists():
        wake()


@app.task
@_with_database()
def work() -> None:
    """Do one piece of work. Tasks come first: they are few, and a curator is waiting for each."""
    if task := tasks.claim(presence.own_name(), light=False):
        _wake_if_needed()
        tasks.run(task)
    elif job := jobs.claim(presence.own_name()):
        _wake_if_needed()
        _score(job)


def _score(job: Job) -> None:
    evaluation.run(job)
    if job.submission.size > jobs.LARGE_BYTES:
        wake()  # Another large file may have been waiting for this one.
    if job.rescore_truth:
        rescoring.catch_up()
    elif job.submission.board.is_running:
        standings.catch_up()


@app.task
@_with_database()
def sweep() -> None:
    """Pick up whatever lost its wake-up or its worker, and close the challenges that are due."""
    evaluation.end_out_of_memory()
    leases.release_abandoned()
    _wake_if_needed()
    rescoring.catch_up()
    standings.catch_up()


@app.task
@_with_database()
def tidy() -> None:
    housekeeping.tidy()
