"""Files without names on Corel5k, whose two editions differ by one image and in their order."""

import itertools

import numpy as np
import pytest

from leaderboard.core.truth_store import load_truth
from leaderboard.services.entries import owners
from leaderboard.services.public_benchmarks import fetch, place_of
from leaderboard.services.truth import editions
from scoring.synthetic import make_scores
from tests.support.background import run_tasks
from tests.support.curating import fresh
from tests.support.making import make_result, npy, work_off
from tests.support.needs import SHARED, needs_shared

pytestmark = needs_shared


@pytest.fixture
def edition():
    for place in map(place_of, ["corel5k-eccv2002", "corel5k-inria"]):
        fetch(place, SHARED / "upstream", origin="")
    return place.board.editions.get(name="eccv2002")


def test_a_matrix_that_lost_a_row_is_not_scored_on_the_other_edition(user, edition):
    benchmark = load_truth(edition.current)
    for skill, row in itertools.product((0.5, 1, 2, 4), (0, 250, 499)):
        scores = make_scores(benchmark, skill=skill)[:, benchmark.evaluated_words]
        result = make_result(user, edition.board, npy(np.delete(scores, row, axis=0)))
        assert (scores.shape, result.status, result.needs_edition) == ((500, 260), "rejected", True)
        assert "inria (499 images)" in result.error and "eccv2002 (500 images)" in result.error


def test_a_whole_matrix_is_scored_on_its_own_edition_unasked(user, edition):
    for each, skill in itertools.product(edition.board.editions.all(), (0.5, 1, 4)):
        benchmark = load_truth(each.current)
        scores = make_scores(benchmark, skill=skill)[:, benchmark.evaluated_words]
        assert make_result(user, edition.board, npy(scores)).edition == each


def test_a_file_of_260_columns_stays_listed_when_the_truth_is_hidden(curator, edition):
    benchmark = load_truth(edition.current)
    scores = make_scores(benchmark)[:, benchmark.evaluated_words]
    entry = owners.publish(make_result(curator, edition.board, npy(scores)), curator, {})
    editions.use_labels(edition.latest, curator, "Test", hidden=True, seen=edition.latest.pk)
    run_tasks()
    work_off()
    now = fresh(entry)
    assert (now.is_listed, now.evaluation.truth.hidden, now.part) == (True, True, "whole")
    assert now.figures["f1"] == round(entry.figures["f1"], 3)
