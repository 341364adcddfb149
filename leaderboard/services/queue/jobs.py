"""The scoring queue: which upload a worker takes next."""

from datetime import timedelta

from django.db import transaction
from django.db.models import Case, Q, QuerySet, When
from django.db.models.functions import Now

from leaderboard.core.background import wake
from leaderboard.models import Job, Submission

from . import presence
from .leases import FREE, held, take

# A file queues as if it had come a second later for each megabyte: small ones overtake, none starves.
QUEUE_SECONDS_PER_BYTE = 1e-6
LARGE_BYTES = 32 * 10**6


def enqueue(submission: Submission) -> None:
    delay = timedelta(seconds=submission.size * QUEUE_SECONDS_PER_BYTE)
    Job.objects.create(submission=submission, due=submission.created + delay)
    transaction.on_commit(wake)


def claimable() -> QuerySet[Job]:
    return Job.objects.filter(FREE, error="")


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
            if take(job, claimable(), worker):
                queued = Submission.objects.filter(pk=job.submission_id, status=Submission.Status.QUEUED)
                queued.update(status=Submission.Status.SCORING)
                return job
    return None


def finish(job: Job) -> bool:
    """Take the job off the queue. Of all the workers that ever claimed it, one at most gets True."""
    deleted, _ = held(job).delete()
    return bool(deleted)
