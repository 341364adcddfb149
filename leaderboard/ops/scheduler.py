"""Celery's scheduler, which starts the sweep and housekeeping."""

from typing import Any

from celery import beat
from django.db import Error as DatabaseError
from django.db import connection

from leaderboard.services.queue import presence


class Scheduler(beat.Scheduler):
    """Shows for itself that it is alive, since every worker may be too busy to pass that on."""

    def apply_entry(self, *args: Any, **kwargs: Any) -> None:
        super().apply_entry(*args, **kwargs)
        try:
            presence.beat(presence.SCHEDULER)
        except DatabaseError:
            connection.close()
