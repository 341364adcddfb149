"""Running the tasks that `core.background` has queued."""

import logging

from django.db import InterfaceError, OperationalError
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils.module_loading import import_string

from leaderboard.core.background import BackgroundFunction, TryAgain
from leaderboard.core.errors import Refusal
from leaderboard.core.logs import kind_and_place
from leaderboard.core.storage import StorageUnavailable
from leaderboard.models import Task
from scoring.errors import InputError

from . import leases

logger = logging.getLogger(__name__)

LONGEST_PAUSE_SECONDS = 6 * 3600
BROKE_OFF = "It broke off every time it was tried. It may need more time or memory than a job is given."
OUR_FAULT = "Something went wrong on our side, and has been logged."


def claimable(*, light: bool) -> QuerySet[Task]:
    return Task.objects.filter(leases.FREE, status=Task.Status.PENDING, light=light)


def claim(worker: str, *, light: bool) -> Task | None:
    while task := claimable(light=light).order_by("due").first():
        if leases.take(task, claimable(light=light), worker):
            return task
    return None


def run(task: Task) -> None:
    try:
        function: BackgroundFunction = import_string(task.function)
        if task.tries > function.tries:
            raise Refusal(BROKE_OFF)
        with leases.keeping_lease(task):
            result = function.run(**task.arguments)
        _end(task, Task.Status.DONE, result=result)
    except TryAgain as error:
        _postpone(task, function, str(error))
    except StorageUnavailable:
        _postpone(task, function, "The file storage is full or out of reach.")
    except (Refusal, InputError) as error:
        _end(task, Task.Status.FAILED, str(error))
    except (OperationalError, InterfaceError):
        raise  # Nothing can be recorded now. The lease runs out, and the task is tried again.
    except Exception as error:
        logger.error("task=%s broke with %s", task.pk, kind_and_place(error))
        _end(task, Task.Status.FAILED, OUR_FAULT)


def _postpone(task: Task, function: BackgroundFunction, error: str) -> None:
    logger.warning("task=%s try %d: %s", task.pk, task.tries, error)
    if task.tries >= function.tries:
        _end(task, Task.Status.FAILED, error)
    else:
        leases.held(task).update(error=error.replace("\0", ""))
        leases.release(leases.held(task), min(2 * 3**task.tries, LONGEST_PAUSE_SECONDS))


def _end(task: Task, status: str, error: str = "", result: object = None) -> None:
    # The arguments go, since a letter's may hold a link that resets a password.
    leases.held(task).update(
        status=status, error=error.replace("\0", ""), result=result, finished=Now(), arguments={}, worker=""
    )
