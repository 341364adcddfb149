import os
import signal
import time
from contextlib import contextmanager

from django.apps import AppConfig
from django.conf import settings

SECRET = "a secret label"


def hold(submission):
    """Say which process is scoring, and wait until the test deletes the note."""
    note = settings.DATA_DIR / f"held-{submission.id}-{os.getpid()}"
    if not (settings.DATA_DIR / f"free-{submission.id}").exists():
        note.touch()
    while note.exists():
        time.sleep(0.02)


def swell(submission):
    ballast = b"x" * (settings.JOB_MEGABYTES * 2**20)
    time.sleep(len(ballast))


def throw(submission):
    raise RuntimeError(SECRET)


FAULTS = {
    "hold": hold,
    "swell": swell,
    "throw": throw,
    "hang": lambda _: time.sleep(3600),
    "crash": lambda _: os.kill(os.getpid(), signal.SIGSEGV),
}


class Faults(AppConfig):
    name = "tests.support.faulty"

    def ready(self):
        from leaderboard.models import Job
        from leaderboard.services.queue import leases

        keeping_lease = leases.keeping_lease

        @contextmanager
        def misbehaving(work):
            with keeping_lease(work):
                if isinstance(work, Job):
                    FAULTS.get(work.submission.method, lambda _: None)(work.submission)
                yield

        leases.keeping_lease = misbehaving
