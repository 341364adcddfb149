"""Doing the worker's tasks inside the test's process."""

from leaderboard.models import Task
from leaderboard.services.queue import tasks


def run_tasks():
    """Try each pending task once, without waiting for its pause to end."""
    Task.objects.update(lease_until=None)
    for light in (False, True):
        while task := tasks.claim("test", light=light):
            tasks.run(task)
