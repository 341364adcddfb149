"""Celery's tasks. None takes an argument, so a message that is lost or repeated changes nothing."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import InterfaceError, OperationalError, close_old_connections

from ..celery import app
from ..operations import housekeeping
from . import evaluating, presence, queue, rescoring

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
    if job := queue.claim(presence.own_name()):
        if queue.claimable().exists():
            queue.wake()
        evaluating.run(job)
        if job.submission.size > queue.LARGE_BYTES:
            queue.wake()  # Another large file may have been waiting for this one.
        if job.rescore_truth:
            rescoring.catch_up()


@app.task
@_with_database()
def sweep() -> None:
    """Pick up whatever lost its wake-up or its worker."""
    queue.release_abandoned()
    if queue.claimable().exists():
        queue.wake()
    presence.beat(presence.SWEEP)
    rescoring.catch_up()


@app.task
@_with_database()
def tidy() -> None:
    housekeeping.tidy()
