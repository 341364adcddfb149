from dataclasses import replace

import pytest

import scoring
from leaderboard.core.truth_store import load_truth
from leaderboard.models import Entry, Job
from leaderboard.services import entries, submissions
from leaderboard.services.queue import evaluation, jobs, rescoring
from leaderboard.services.truth import import_truth
from scoring.synthetic import make_benchmark, make_scores
from tests.support.making import as_upload, make_entry, make_result, npy, predictions, work_off

CORRECTED = make_benchmark(images=60, words=12, train_images=100, seed=99)


def replace_truth(board, benchmark=CORRECTED, hidden=True):
    return import_truth(board, "default", benchmark, hidden=hidden, why="Corrected")


def table(board):
    return {entry.method: (entry.evaluation.truth_id, entry.figures) for entry in board.entries.listed()}


def one_job():
    evaluation.run(job := jobs.claim("test"))
    rescoring.catch_up()
    return job


def test_the_table_switches_at_once_when_every_file_is_done(user, hidden):
    scores = make_scores(CORRECTED)
    entry = entries.publish(make_result(user, hidden, npy(scores), "A"), user, {})
    make_entry(user, hidden, "B")
    before, edition = table(hidden), replace_truth(hidden)
    one_job()
    assert (rescoring.progress(edition), table(hidden)) == ((1, 2), before)
    one_job()
    exact = scoring.score(CORRECTED, scores).metrics
    assert table(hidden)["A"] == (
        edition.next_truth_id,
        {key: round(value, 3) for key, value in exact.items()},
    )
    assert table(hidden)["B"][0] == edition.next_truth_id
    assert entry.submission.evaluations.count() == user.submissions.count() == 2


def test_a_fresh_upload_goes_first_and_is_rescored_before_the_switch(user, hidden):
    make_entry(user, hidden, "Old")
    edition = replace_truth(hidden)
    fresh, _ = submissions.submit(user, hidden, as_upload(predictions(hidden)), "Fresh", None)
    assert one_job().submission == fresh
    entries.publish(fresh, user, {})
    assert {truth for truth, _ in table(hidden).values()} == {edition.truth_id}
    work_off()
    assert [truth for truth, _ in table(hidden).values()] == [edition.next_truth_id] * 2


def test_a_file_that_was_being_scored_during_the_switch_is_scored_again(user, hidden, monkeypatch):
    submission, _ = submissions.submit(user, hidden, as_upload(predictions(hidden)), "Racing", None)
    score = scoring.score
    monkeypatch.setattr(scoring, "score", lambda *given: replace_truth(hidden) and score(*given))
    work_off()
    assert submission.evaluations.get().truth == hidden.editions.get().truth


def test_a_file_that_no_longer_fits_leaves_the_table_and_is_flagged(
    user, curator, hidden, mailoutbox, django_capture_on_commit_callbacks
):
    entry, old = make_entry(user, hidden, "Outgrown"), load_truth(hidden.ready_editions[0].current)
    replace_truth(hidden, make_benchmark(images=61, words=12))
    with django_capture_on_commit_callbacks(execute=True):
        work_off()
    entry.submission.refresh_from_db()
    assert "61" in entry.submission.rescore_error
    assert (table(hidden), entry.submission.status, Job.objects.count()) == ({}, "scored", 0)
    assert [letter.to for letter in mailoutbox] == [[user.email], [curator.email]]
    replace_truth(hidden, old)
    assert list(table(hidden)) == ["Outgrown"]
    assert user.submissions.get().rescore_error == ""


def test_newer_truth_replaces_one_that_is_still_being_prepared(user, hidden):
    make_entry(user, hidden, "A")
    replace_truth(hidden)
    overtaken = jobs.claim("test")
    newest = replace_truth(hidden, replace(CORRECTED, train=None)).next_truth_id
    evaluation.run(overtaken)
    work_off()
    assert table(hidden)["A"][0] == newest


def test_a_new_scorer_rescores_and_never_shares_a_table_with_the_old(user, hidden, monkeypatch):
    make_entry(user, hidden, "Old")
    for module in (evaluation, rescoring):
        monkeypatch.setattr(module, "SCORER_VERSION", module.SCORER_VERSION + 1)
    fresh, _ = submissions.submit(user, hidden, as_upload(predictions(hidden)), "Fresh", None)
    one_job()
    entries.publish(fresh, user, {})
    assert list(table(hidden)) == ["Old"]
    work_off()
    versions = (
        Entry.objects.listed().filter(board=hidden).values_list("evaluation__scorer_version", flat=True)
    )
    assert list(versions) == [rescoring.SCORER_VERSION] * 2


@pytest.mark.parametrize("now_hidden", [True, False])
def test_digits_follow_the_truths_visibility(user, hidden, now_hidden):
    make_entry(user, hidden, "A")
    replace_truth(hidden, hidden=now_hidden)
    work_off()
    figures = table(hidden)["A"][1]
    assert (figures["map"] == round(figures["map"], 3)) == now_hidden


def test_importing_the_same_truth_again_changes_nothing(user, hidden):
    make_entry(user, hidden)
    assert replace_truth(hidden, load_truth(hidden.ready_editions[0].current)).next_truth is None
    assert not Job.objects.exists()
