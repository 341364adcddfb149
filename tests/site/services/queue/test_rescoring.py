from dataclasses import replace

import numpy as np
import pytest

import scoring
from leaderboard.core.truth_store import load_truth
from leaderboard.models import Entry, Job
from leaderboard.services import submissions
from leaderboard.services.entries import owners
from leaderboard.services.queue import evaluation, jobs, rescoring
from leaderboard.services.truth.editions import import_truth
from scoring.benchmarks.model import Labels
from scoring.protocols import PROTOCOLS
from scoring.synthetic import make_benchmark, make_scores
from tests.support.curating import fresh
from tests.support.making import (
    as_upload,
    browser_of,
    make_board,
    make_entry,
    make_result,
    npy,
    predictions,
    work_off,
)

CORRECTED = make_benchmark(images=60, words=12, train_images=100, seed=99)


def replace_truth(board, benchmark=CORRECTED, hidden=True):
    return import_truth(board, "default", benchmark, hidden=hidden, why="Corrected")


def raise_version(monkeypatch, key):
    monkeypatch.setattr(PROTOCOLS[key], "version", PROTOCOLS[key].version + 1)


def table(board):
    return {entry.method: (entry.evaluation.truth_id, entry.figures) for entry in board.entries.listed()}


def parts_of(board):
    return load_truth(board.ready_editions[0].current).feedback


def one_job():
    evaluation.run(job := jobs.claim("test"))
    rescoring.catch_up()
    return job


def test_the_table_switches_at_once_when_every_file_is_done(user, hidden):
    scores = make_scores(CORRECTED)
    entry = owners.publish(make_result(user, hidden, npy(scores), "A"), user, {})
    make_entry(user, hidden, "B")
    before, edition = table(hidden), replace_truth(hidden)
    one_job()
    assert (rescoring.progress(edition), table(hidden)) == ((1, 2), before)
    one_job()
    exact = scoring.score(replace(CORRECTED, feedback=parts_of(hidden)), scores, part="held-back").metrics
    assert table(hidden)["A"] == (
        edition.next_truth_id,
        {key: round(value, 3) for key, value in exact.items()},
    )
    assert table(hidden)["B"][0] == edition.next_truth_id
    assert entry.submission.evaluations.filter(part="held-back").count() == user.submissions.count() == 2


def test_a_fresh_upload_goes_first_and_is_rescored_before_the_switch(user, hidden):
    make_entry(user, hidden, "Old")
    edition = replace_truth(hidden)
    new, _ = submissions.submit(user, hidden, as_upload(predictions(hidden)), "Fresh", None)
    assert one_job().submission == new
    owners.publish(new, user, {})
    assert {truth for truth, _ in table(hidden).values()} == {edition.truth_id}
    work_off()
    assert [truth for truth, _ in table(hidden).values()] == [edition.next_truth_id] * 2


def test_a_file_that_was_being_scored_during_the_switch_is_scored_again(user, hidden, monkeypatch):
    submissions.submit(user, hidden, as_upload(predictions(hidden)), "Racing", None)
    score = scoring.score
    monkeypatch.setattr(
        scoring, "score", lambda *given, **named: replace_truth(hidden) and score(*given, **named)
    )
    work_off()
    assert user.submissions.get().listed_evaluation.truth == hidden.editions.get().truth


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
    raise_version(monkeypatch, "annotation")
    new, _ = submissions.submit(user, hidden, as_upload(predictions(hidden)), "Fresh", None)
    one_job()
    owners.publish(new, user, {})
    assert list(table(hidden)) == ["Old"]
    work_off()
    versions = (
        Entry.objects.listed().filter(board=hidden).values_list("evaluation__scorer_version", flat=True)
    )
    assert list(versions) == [hidden.protocol.version] * 2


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


def test_a_new_version_of_one_protocol_leaves_the_boards_of_others_alone(user, hidden, monkeypatch):
    make_entry(user, hidden)
    raise_version(monkeypatch, "categorization")
    rescoring.catch_up()
    assert not Job.objects.exists()


def rearranged(benchmark):
    """The same labels, with the images reversed, and the vocabulary sorted after a word is added."""
    words = tuple(sorted([*benchmark.words, "aardvark"]))
    places, test = np.array([words.index(word) for word in benchmark.words]), benchmark.test
    rows = len(test.names) - 1 - test.rows
    order = np.lexsort((places[test.words], rows))
    return replace(
        benchmark, words=words, test=Labels(test.names[::-1], rows[order], places[test.words][order])
    )


@pytest.mark.parametrize("scored_first", [True, False], ids=["stored", "still queued"])
def test_a_bare_matrix_keeps_the_meaning_that_it_was_uploaded_with(user, scored_first):
    benchmark = make_benchmark(images=60, words=12, seed=3)
    board, scores = make_board(hidden=False, benchmark=benchmark), make_scores(benchmark, skill=3)
    submissions.submit(user, board, as_upload(npy(scores)), "Bare", None)
    if scored_first:
        work_off()
    once = rearranged(benchmark)
    for changed in (once, replace(once, words=(*once.words, "zebu"))):
        edition = replace_truth(board, changed, hidden=False)
        work_off()
        result = user.submissions.get()
        assert result.evaluation.truth == edition.latest
        assert result.evaluation.exact_metrics == pytest.approx(scoring.score(benchmark, scores).metrics)


def test_the_same_bytes_are_a_new_upload_once_the_official_order_has_changed(user):
    benchmark = make_benchmark(images=60, words=12, seed=3)
    board = make_board(hidden=False, benchmark=benchmark)
    first = make_result(user, board, content := predictions(board))
    replace_truth(board, make_benchmark(images=60, words=12, seed=4), hidden=False)
    work_off()
    assert make_result(user, board, content) == first
    replace_truth(board, replace(benchmark, words=benchmark.words[::-1]), hidden=False)
    work_off()
    assert make_result(user, board, content) != first


def test_a_matrix_of_the_evaluated_words_stays_listed_when_the_truth_is_hidden(user):
    small = make_benchmark(images=60, words=12, seed=3)
    benchmark = replace(small, words=(*small.words, "unused"))
    board = make_board(hidden=False, benchmark=benchmark)
    scores = make_scores(benchmark)[:, benchmark.evaluated_words]
    entry = owners.publish(make_result(user, board, npy(scores)), user, {})
    import_truth(board, "default", benchmark, hidden=True, feedback=0, why="Test")
    work_off()
    assert fresh(entry).is_listed and fresh(entry).figures["f1"] == round(entry.figures["f1"], 3)
    assert make_result(user, board, npy(scores + 1)).status == "rejected"


def test_with_no_feedback_part_an_owner_keeps_what_they_have_seen_and_learns_no_more(user, monkeypatch):
    board = make_board(feedback=0)
    seen, unseen = make_result(user, board), make_result(user, board)
    # As with a result from before truth had parts.
    user.submissions.filter(pk=seen.pk).update(evaluation=seen.listed_evaluation)
    figures = seen.listed_evaluation.exact_metrics
    raise_version(monkeypatch, "annotation")
    work_off()
    assert fresh(seen).evaluation.is_current and fresh(seen).evaluation.exact_metrics == figures
    replace_truth(board)
    work_off()
    assert fresh(seen).evaluation.exact_metrics == figures != fresh(seen).listed_evaluation.exact_metrics
    assert fresh(unseen).evaluation is None
    page = browser_of(user).get(seen.get_absolute_url()).text
    assert "figures that you saw before" in page and "would rank" not in page
