from datetime import timedelta

import pytest
from django.utils import timezone

from leaderboard.core.background import TryAgain, background
from leaderboard.core.errors import Refusal
from leaderboard.core.storage import StorageUnavailable
from leaderboard.models import Task
from leaderboard.ops import housekeeping
from leaderboard.services.queue import leases, tasks
from tests.support.background import run_tasks

ERRORS = {
    "refusal": Refusal("No such board."),
    "later": TryAgain("Not yet."),
    "storage": StorageUnavailable(),
    "crash": KeyError("a secret label"),
}


@background()
def double(number, error=None):
    if error:
        raise ERRORS[error]
    return 2 * number


def outcome(task):
    return Task.objects.values_list("status", "tries", "result", "error").get(pk=task.pk)


def test_a_task_keeps_its_result_for_a_week():
    task = double.defer("Doubling", number=21)
    run_tasks()
    housekeeping.tidy()
    assert outcome(task) == ("done", 1, 42, "")
    Task.objects.update(finished=timezone.now() - timedelta(days=8))
    housekeeping.tidy()
    assert not double.tasks()


@pytest.mark.parametrize(
    ("error", "tries", "words"),
    [
        ("refusal", 1, "No such board."),
        ("later", 3, "Not yet."),
        ("storage", 3, "The file storage is full or out of reach."),
        ("crash", 1, tasks.OUR_FAULT),
    ],
)
def test_a_task_that_cannot_succeed_ends_with_its_cause(error, tries, words, caplog):
    task = double.defer("Doubling", number=1, error=error)
    for _ in range(5):
        run_tasks()
    assert outcome(task) == ("failed", tries, None, words)
    assert ("KeyError" in caplog.text, "a secret label" in caplog.text) == (error == "crash", False)


def test_a_task_pauses_between_its_tries():
    double.defer("Doubling", number=1, error="later")
    run_tasks()
    assert tasks.claim("worker", light=False) is None


def test_a_task_that_kills_its_workers_is_given_up():
    task = double.defer("Doubling", number=1)
    for _ in range(3):
        assert tasks.claim("worker", light=False) == task
        assert tasks.claim("another", light=False) is None
        leases.release_all()
    run_tasks()
    assert outcome(task) == ("failed", 4, None, tasks.BROKE_OFF)


def test_a_worker_that_lost_its_task_cannot_end_it():
    task = double.defer("Doubling", number=1)
    first = tasks.claim("first", light=False)
    leases.release_all()
    tasks.claim("second", light=False)
    tasks.run(first)
    assert outcome(task)[0] == "pending"
