"""Celery's tasks. None takes an argument, so a message that is lost or repeated changes nothing."""

from typing import Any

from celery import Task, signals
from celery.worker.request import Request
from django.db import Error as DatabaseError
from django.db import close_old_connections, connection

from scoring.reading import warm_up

from ..celery import app
from ..models import Edition, Job
from ..truth.store import load_truth
from . import evaluating, queue, rescoring


class WorkRequest(Request):
    """Runs in the worker's parent process, which outlives a child that crashes or is timed out."""

    def on_failure(self, *args: Any, **kwargs: Any) -> None:
        super().on_failure(*args, **kwargs)
        try:
            queue.release(Job.objects.filter(task_id=self.id))
        except DatabaseError:
            pass  # The lease runs out by itself.
        finally:
            connection.close()  # The next child must not inherit it.


@app.task(bind=True, Request=WorkRequest)
def work(self: Task) -> None:
    close_old_connections()
    if job := queue.claim(self.request.id):
        if queue.claimable().exists():
            queue.wake()
        evaluating.run(job)
        if job.rescore_truth:
            rescoring.catch_up()


@app.task
def sweep() -> None:
    """Pick up whatever lost its wake-up or its worker, and keep new truth parsed."""
    close_old_connections()
    rescoring.catch_up()
    if queue.claimable().exists():
        queue.wake()
    for edition in Edition.objects.with_truth():
        load_truth(edition.current)


@signals.worker_init.connect
def import_readers(**_: object) -> None:
    warm_up()
