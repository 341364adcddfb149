"""Who holds a job or a task. A worker's lease lasts while it lives; after that, another may take over."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, TypeVar

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Now

from leaderboard.models import Job, Task

from . import presence

logger = logging.getLogger(__name__)

Work = TypeVar("Work", Job, Task)
# By the database's clock, since those of several machines differ.
FREE = Q(lease_until=None) | Q(lease_until__lt=Now())


def held(work: Work) -> QuerySet[Work]:
    """The work, unless it has been given back or claimed by another worker since."""
    return type(work).objects.filter(pk=work.pk, tries=work.tries, worker=work.worker)


def _lease_end() -> object:
    return Now() + timedelta(seconds=settings.LEASE_SECONDS)


def take(work: Work, claimable: QuerySet[Work], worker: str) -> bool:
    """Begin a try. False if another worker was quicker."""
    if not (held(work) & claimable).update(tries=work.tries + 1, worker=worker, lease_until=_lease_end()):
        return False
    work.tries, work.worker = work.tries + 1, worker
    return True


def release(work: QuerySet[Any], after: float = 0, *, blameless: bool = False) -> None:
    """Give work back, behind what is waiting, so that a file that kills workers holds up no other.

    It can be claimed again `after` so many seconds. A `blameless` try is not counted.
    """
    work.update(
        worker="",
        due=Now(),
        lease_until=Now() + timedelta(seconds=after) if after else None,
        tries=F("tries") - int(blameless),
    )


def _claimed() -> list[QuerySet[Any]]:
    return [Job.objects.filter(error="").exclude(worker=""), Task.objects.exclude(worker="")]


def release_all() -> None:
    """For a site that starts and knows that no other machine is at work."""
    for claimed in _claimed():
        release(claimed)


def release_abandoned(*, blameless: bool = False) -> None:
    """Give back what this machine's dead processes held. Those of other machines lose their leases."""
    for claimed in _claimed():
        for work in claimed:
            if presence.is_gone(work.worker):
                name = f"submission={work.submission_id}" if isinstance(work, Job) else f"task={work.pk}"
                logger.warning("%s lost its worker on try %d", name, work.tries)
                release(held(work), blameless=blameless)


@contextmanager
def keeping_lease(work: Work) -> Iterator[None]:
    """Renew the lease for as long as this process lives and is at work."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(settings.LEASE_SECONDS / 4):
            with suppress(DatabaseError):
                held(work).update(lease_until=_lease_end())
            connection.close()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
