"""Handing slow work to the worker. The database is the record of it; the broker only wakes a worker.

    @background()
    def count_words(path: str) -> int: ...

    task = count_words.defer("Counting words", user, path=path)

The task's `status` becomes done, with the function's `result`, or failed, with an `error` in words.
Arguments and result are JSON. A function may run twice if its worker dies, so that must do no harm.
"""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet

from leaderboard.celery import app
from leaderboard.models import Task, User

logger = logging.getLogger(__name__)


class TryAgain(Exception):
    """Raised by a background function that may succeed later. A `Refusal` ends its task at once."""


@dataclass(frozen=True)
class BackgroundFunction:
    run: Callable[..., Any]
    tries: int
    light: bool

    @property
    def name(self) -> str:
        return f"{self.run.__module__}.{self.run.__name__}"

    def defer(self, title: str, user: User | None = None, /, **arguments: object) -> Task:
        """Queue a call, as part of the present transaction. The task is deleted with `user`'s account."""
        if not self.light:
            transaction.on_commit(wake)
        return Task.objects.create(
            title=title, user=user, function=self.name, arguments=arguments, light=self.light
        )

    def tasks(self) -> QuerySet[Task]:
        """Its calls that are pending or ended within the last week, newest first."""
        return Task.objects.filter(function=self.name).order_by("-created")


def background(
    *, tries: int = settings.JOB_TRIES, light: bool = False
) -> Callable[[Callable[..., Any]], BackgroundFunction]:
    """Make a module's function one that the worker can run, under the limits of a scoring job.

    A `light` one only waits for the network. It runs in a thread, so neither it nor scoring has to wait.
    """
    return lambda run: BackgroundFunction(run, tries, light)


def wake() -> None:
    """Tell a worker to look at the queue. If the broker is down, the next sweep does it."""
    try:
        app.send_task("leaderboard.ops.tasks.work", retry=False)
    except Exception as error:  # Each transport fails in its own way.
        logger.warning("could not wake a worker: %s", error)
