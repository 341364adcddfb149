"""Celery's tasks. None takes an argument, so a message that is lost or repeated changes nothing."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError, close_old_connections

from leaderboard.celery import app
from leaderboard.services.queue import evaluation, jobs, presence, rescoring

from . import housekeeping

logger = logging.getLogger(__name__)


@contextmanager
def _with_database() -> Iterator[None]:
    close_old_connections()
    try:
        yield
    except (OperationalError, InterfaceError) as error:
        logger.warning("waiting for the database: %r", error)


@app.task
@_with_database()
def work() -> None:
    if job := jobs.claim(presence.own_name()):
        if jobs.claimable().exists():
            jobs.wake()
        evaluation.run(job)
        if job.submission.size > jobs.LARGE_BYTES:
            jobs.wake()  # Another large file may have been waiting for this one.
        if job.rescore_truth:
            rescoring.catch_up()


@app.task
@_with_database()
def sweep() -> None:
    """Pick up whatever lost its wake-up or its worker."""
    jobs.release_abandoned()
    if jobs.claimable().exists():
        jobs.wake()
    presence.beat(presence.SWEEP)
    rescoring.catch_up()


@app.task
@_with_database()
def tidy() -> None:
    housekeeping.tidy()
