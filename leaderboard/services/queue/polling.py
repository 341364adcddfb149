"""Holding a request until its submission moves on, so that the client hears at once."""

import threading
import time
from collections.abc import Container
from uuid import UUID

from leaderboard.core.pool import give_back_connection
from leaderboard.models import Submission

LONGEST_WAIT = 25


class _SharedPoll:
    """One query answers every request that waits in this process, however many there are."""

    def __init__(self) -> None:
        self.awaited: list[UUID] = []
        self._lock = threading.Lock()
        self._statuses: dict[UUID, str] = {}
        self._looked = 0.0

    def status(self, pk: UUID, since: float) -> str:
        with self._lock:
            if self._looked < since:
                looked, awaited = time.monotonic(), Submission.objects.filter(pk__in=self.awaited.copy())
                self._statuses = dict(awaited.order_by().values_list("pk", "status"))
                self._looked = looked
            return self._statuses.get(pk, "")


_poll = _SharedPoll()


def wait_while(submission: Submission, statuses: Container[str], seconds: float) -> None:
    _poll.awaited.append(submission.pk)
    try:
        started, status = time.monotonic(), submission.status
        while status in statuses and (now := time.monotonic()) - started < min(seconds, LONGEST_WAIT):
            give_back_connection()
            # Looking adds a few percent to any wait, however long.
            time.sleep(min(0.003 + (now - started) / 40, 0.25))
            status = _poll.status(submission.pk, since=now)
    finally:
        _poll.awaited.remove(submission.pk)
