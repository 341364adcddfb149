import pytest

import scoring
from leaderboard.models import Job
from leaderboard.services import submissions
from leaderboard.services.queue import evaluation, jobs
from leaderboard.services.truth.editions import import_truth
from scoring.synthetic import make_benchmark
from tests.support.curating import fresh
from tests.support.making import api_of, as_upload, browser_of, make_board, predictions, work_off


def work_until_done():
    while Job.objects.update(lease_until=None):
        work_off()


def test_a_crash_in_the_reader_is_our_fault_and_is_logged(user, hidden, monkeypatch, caplog):
    monkeypatch.setattr("numpy.lib.format.read_magic", lambda *_: [][0])
    submission, _ = submissions.submit(user, hidden, as_upload(predictions(hidden)), "Innocent", None)
    work_until_done()
    assert fresh(submission).status == "failed"
    assert "IndexError" in caplog.text


@pytest.fixture
def without_intervals(user, monkeypatch):
    """A multi-label upload whose first try broke off while it computed what intervals need."""
    board = make_board(hidden=False, protocol_key="multilabel")
    submission, _ = submissions.submit(user, board, as_upload(predictions(board)), "Quick", None)
    monkeypatch.setattr(scoring.Result, "units", property(lambda _: 1 / 0))
    evaluation.run(jobs.claim("test"))
    return fresh(submission)


def test_the_score_does_not_wait_for_the_intervals_and_they_follow(user, without_intervals, monkeypatch):
    result, api = without_intervals, api_of(user)
    assert api.get(f"/api/v1/submissions/{result.pk}").json()["metrics"]["map"] > 0
    assert api.get(f"/api/v1/submissions/{result.pk}/detail").status_code == 409
    monkeypatch.undo()
    corrected = import_truth(
        result.board, "default", make_benchmark(images=60, words=12), hidden=False, why="x"
    )
    assert corrected.truth == result.evaluation.truth
    work_until_done()
    assert fresh(result.evaluation).statistics and fresh(result).finished == result.finished
    assert fresh(result).evaluation.truth == corrected.next_truth
    assert api.get(f"/api/v1/submissions/{result.pk}/detail").status_code == 200


def test_a_score_stands_even_if_its_intervals_can_never_be_computed(user, without_intervals):
    work_until_done()
    assert fresh(without_intervals).status == "scored"
    assert "have not been computed" in browser_of(user).get(without_intervals.get_absolute_url()).text
