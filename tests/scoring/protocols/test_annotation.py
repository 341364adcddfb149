from dataclasses import replace
from fractions import Fraction
from math import fsum

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import scoring
from scoring.metrics import columns, parallel, selection
from scoring.predictions import Kind
from scoring.synthetic import make_benchmark, make_scores
from tests.support.matrices import (
    benchmark_of,
    every_order,
    exact_ap,
    five_best,
    labels,
    score_as_read,
    truth_of,
)

AWKWARD = [-np.inf, -1.0, -0.0, 0.0, 1.0, np.nextafter(1.0, 2), np.inf]


@st.composite
def small_problems(draw):
    shape = draw(st.integers(1, 6)), draw(st.integers(1, 8))
    truth = draw(arrays(bool, shape, fill=st.nothing()).filter(np.any))
    return truth, draw(arrays(float, shape, elements=st.sampled_from(AWKWARD), fill=st.nothing()))


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(small_problems())
def test_ties_score_as_the_mean_over_every_order(problem):
    truth, scores = problem
    result = score_as_read(benchmark_of(truth), scores)
    evaluated = np.flatnonzero(truth.any(axis=0))
    assert list(result.per_word.index) == [f"word{word}" for word in evaluated]
    for word in evaluated:
        figures, curve = result.per_word.loc[f"word{word}"], result.retrieval_per_word.loc[f"word{word}"]
        assigned = [image for image, row in enumerate(scores) if word in five_best(row)]
        assert (figures["wauto"], figures["wC"]) == (len(assigned), truth[assigned, word].sum())
        orders = every_order(scores[:, word], truth[:, word])
        assert figures["AP"] == pytest.approx(sum(map(exact_ap, orders)) / len(orders), abs=1e-14)
        for n in (1, 5) if len(truth) >= 5 else (1,):
            found = Fraction(sum(sum(order[:n]) for order in orders), len(orders))
            assert curve[f"P@{n}"] == pytest.approx(found / n)
            assert curve[f"R@{n}"] == pytest.approx(found / int(truth[:, word].sum()))


def test_ties_far_down_a_long_ranking_lose_no_accuracy():
    images = 300_000
    truth = (np.arange(images) >= images - 2)[:, None]
    expected = fsum([1 / (images - 1), 2 / images]) / 2
    assert score_as_read(benchmark_of(truth), -1.0 * truth).metrics["map"] == pytest.approx(
        expected, abs=1e-14
    )


def test_a_perfect_ranking_scores_exactly_one():
    benchmark = make_benchmark(images=900, words=20)
    assert set(scoring.score(benchmark, make_scores(benchmark, skill=50)).units["AP"]) == {1.0}


def test_a_word_outside_training_takes_a_place_but_is_not_averaged():
    benchmark = benchmark_of([[1, 0, 0, 0, 0, 1]], train=labels([[0, 1, 1, 1, 1, 1]], "train"))
    result = scoring.score(benchmark, np.array([[6.0, 5, 4, 3, 2, 1]]))
    assert list(result.per_word.index) == ["word5"]
    assert result.metrics == {"precision": 0, "recall": 0, "f1": 0, "nzr": 0, "map": 1, "map_nzr": None}


def test_word_lists_have_no_retrieval_figures():
    benchmark = make_benchmark(images=60, words=20)
    scores = make_scores(benchmark)
    result = score_as_read(benchmark, scores, kind=Kind.LISTS)
    assert result.metrics == score_as_read(benchmark, scores).metrics | {"map": None, "map_nzr": None}
    assert list(result.units) == ["wH", "wauto", "wC"]
    assert (result.retrieval, result.retrieval_per_word, result.intervals["map"]) == (None, None, None)
    assert result.per_word["AP"].isna().all()


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("protocol", ["annotation", "multilabel"])
def test_blocks_tiles_and_threads_change_nothing(monkeypatch, order, protocol):
    benchmark = make_benchmark(images=203, words=61)
    benchmark = replace(benchmark, train=labels([~np.isin(np.arange(61), [3, 30, 31])], "train"))
    scores = np.asarray(make_scores(benchmark).round(1), order=order)
    whole = scoring.score(benchmark, scores, protocol)
    units = whole.units
    monkeypatch.setattr(selection, "BLOCK_BYTES", 5000)
    monkeypatch.setattr(selection, "NARROW", 0)
    monkeypatch.setattr(columns, "MIN_STRIP_CELLS", 1)
    monkeypatch.setattr(columns, "MIN_STRIP_ROW_BYTES", 72)
    monkeypatch.setattr(columns, "TILE_IMAGES", 50)
    monkeypatch.setattr(parallel, "CELLS_PER_THREAD", 1)
    monkeypatch.setattr(parallel, "usable_threads", lambda: 3)
    in_parts = scoring.score(benchmark, scores, protocol)
    assert in_parts.per_word.equals(whole.per_word)
    assert in_parts.notices == whole.notices
    assert all(in_parts.units[name] == pytest.approx(values, abs=1e-8) for name, values in units.items())


def test_an_ignored_pair_takes_one_of_five_places_and_then_counts_neither_way():
    benchmark = make_benchmark(images=80, words=12)
    truth, scores = truth_of(benchmark), make_scores(benchmark)
    ignored = np.random.default_rng(0).random(truth.shape) < 0.2
    assigned = np.array([np.isin(np.arange(12), five_best(row)) for row in scores]) & ~ignored
    figures = scoring.score(benchmark, scores, ignored=ignored).per_word
    expected = [(truth & ~ignored).sum(axis=0), assigned.sum(axis=0), (assigned & truth).sum(axis=0)]
    assert np.array_equal(figures[["wH", "wauto", "wC"]].T, expected)
