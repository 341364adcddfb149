"""The job queue: who may work on what, and in which order."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection, transaction
from django.db.models import Case, F, Q, QuerySet, When
from django.db.models.functions import Now

from leaderboard.celery import app
from leaderboard.models import Job, Submission

from . import presence

logger = logging.getLogger(__name__)

# A file queues as if it had come a second later for each megabyte: small ones overtake, none starves.
QUEUE_SECONDS_PER_BYTE = 1e-6
LARGE_BYTES = 32 * 10**6


def enqueue(submission: Submission) -> None:
    delay = timedelta(seconds=submission.size * QUEUE_SECONDS_PER_BYTE)
    Job.objects.create(submission=submission, due=submission.created + delay)
    transaction.on_commit(wake)


def wake() -> None:
    """Tell a worker to look at the queue. If the broker is down, the next sweep does it."""
    try:
        app.send_task("leaderboard.ops.tasks.work", retry=False)
    except Exception as error:  # Each transport fails in its own way.
        logger.warning("could not wake a worker: %s", error)


def claimable() -> QuerySet[Job]:
    return Job.objects.filter(Q(lease_until=None) | Q(lease_until__lt=Now()), error="")


def held(job: Job) -> QuerySet[Job]:
    """The job, unless it has been given back or claimed by another worker since."""
    return Job.objects.filter(pk=job.pk, tries=job.tries, worker=job.worker)


def _lease_end() -> object:
    # The database's clock, since those of several machines differ.
    return Now() + timedelta(seconds=settings.LEASE_SECONDS)


def _next() -> Job | None:
    """Fresh uploads come before rescoring, and large files leave one process free for small ones."""
    jobs = claimable().select_related("submission__board", "rescore_truth")
    jobs = jobs.order_by(Case(When(rescore_truth=None, then=0), default=1), "due")
    if (job := jobs.first()) and job.submission.size > LARGE_BYTES:
        large = Q(submission__size__gt=LARGE_BYTES)
        # First tries only, so that a file that hangs is not in the way three times.
        busy = Job.objects.filter(large, error="", tries=1, lease_until__gte=Now()).exclude(worker="").count()
        if busy and busy >= len(presence.workers()) - 1:
            return jobs.exclude(large).first()
    return job


def claim(worker: str) -> Job | None:
    while job := _next():
        with transaction.atomic():
            if (held(job) & claimable()).update(tries=job.tries + 1, worker=worker, lease_until=_lease_end()):
                job.tries, job.worker = job.tries + 1, worker
                queued = Submission.objects.filter(pk=job.submission_id, status=Submission.Status.QUEUED)
                queued.update(status=Submission.Status.SCORING)
                return job
    return None


def finish(job: Job) -> bool:
    """Take the job off the queue. Of all the workers that ever claimed it, one at most gets True."""
    deleted, _ = held(job).delete()
    return bool(deleted)


def release(jobs: QuerySet[Job], after: float = 0, *, blameless: bool = False) -> None:
    """Give jobs back, behind those that are waiting, so that a file that kills workers holds up no other."""
    jobs.update(
        worker="",
        due=Now(),
        lease_until=Now() + timedelta(seconds=after) if after else None,
        tries=F("tries") - int(blameless),
    )


def release_abandoned(*, blameless: bool = False) -> None:
    """Give back what this machine's dead processes held. Those of other machines lose their leases."""
    for job in Job.objects.filter(error="").exclude(worker=""):
        if presence.is_gone(job.worker):
            logger.warning("submission=%s lost its worker on try %d", job.submission_id, job.tries)
            release(held(job), blameless=blameless)


@contextmanager
def keeping_lease(job: Job) -> Iterator[None]:
    """Renew the job's lease for as long as this process lives and works on it."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(settings.LEASE_SECONDS / 4):
            with suppress(DatabaseError):
                held(job).update(lease_until=_lease_end())
            connection.close()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
