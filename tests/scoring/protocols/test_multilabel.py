import io
import pickle

import numpy as np
import pytest
from sklearn.metrics import average_precision_score, precision_recall_fscore_support

import scoring
from benchmarks.scoring_calibration import World, simulate
from scoring.metrics import resampling
from scoring.predictions import Kind
from scoring.protocols import MULTILABEL, f1_score
from scoring.uncertainty import Difference, intervals, paired_test
from tests.support.matrices import benchmark_of, five_best, score_as_read

TRUTH, (LOGITS, RIVAL) = World(600, 12, 3).draw(np.random.default_rng(0), 600, models=2)
BENCHMARK = benchmark_of(TRUTH, protocol="multilabel")
COUNTED = ["cp", "cr", "cf1", "op", "or", "of1"]
TOP_THREE = [f"{key}_top3" for key in COUNTED]


def about(result, topic):
    return [notice for notice in result.notices if topic in notice]


def by_scikit_learn(truth, scores, ignored, threshold):
    words = [word for word in range(truth.shape[1]) if (truth & ~ignored)[:, word].any()]
    figures = [
        np.mean([average_precision_score(*(it[~ignored[:, w], w] for it in (truth, scores))) for w in words])
    ]
    among_best = np.array([np.isin(np.arange(len(row)), five_best(row)[:3]) for row in scores])
    for predicted in (scores >= threshold, (scores >= threshold) & among_best):
        for average in ("macro", "micro"):
            precision, recall, _, _ = precision_recall_fscore_support(
                truth & ~ignored, predicted & ~ignored, labels=words, average=average, zero_division=0
            )
            figures += [precision, recall, f1_score(precision, recall)]
    return dict(zip(["map", *COUNTED, *TOP_THREE], figures, strict=True))


@pytest.mark.parametrize("threshold", [-2.5, 0, 3.5, 99])
@pytest.mark.parametrize("ignored_share", [0, 0.2])
def test_all_thirteen_figures_agree_with_scikit_learn(threshold, ignored_share):
    truth = TRUTH & (np.arange(12) != 4)
    ignored = np.random.default_rng(1).random(truth.shape) < ignored_share
    result = scoring.score(truth, LOGITS, "multilabel", threshold=threshold, ignored=ignored)
    assert result.metrics == pytest.approx(by_scikit_learn(truth, LOGITS, ignored, threshold), abs=1e-12)
    assert (result.threshold, result.short, len(result.per_word)) == (threshold, False, 11)


@pytest.mark.parametrize(
    ("last_row", "threshold"),
    [
        ([0, 1], 0.5),
        ([-0.0, 0.5], 0.5),
        ([-np.inf, np.inf], 0.5),
        ([0.5, np.nextafter(1, 2)], 0),
        ([-1e-300, 0.5], 0),
        ([-np.inf, 2], 0),
    ],
)
def test_the_default_threshold_follows_from_all_finite_scores_and_is_named(last_row, threshold):
    scores = np.full((300, 2), 0.25)
    scores[-1] = last_row
    result = scoring.score(np.ones((300, 2)), scores, "multilabel")
    assert result.threshold == threshold
    assert about(result, f"at least {threshold}, since")


def test_a_given_threshold_draws_a_notice_only_if_it_separates_nothing():
    def notices(threshold):
        return about(scoring.score(BENCHMARK, LOGITS, threshold=threshold), "threshold")

    assert notices(0.3) == []
    assert "no word is predicted" in notices(50)[0]
    assert "every word is predicted" in notices(-50)[0]


@pytest.mark.parametrize("threshold", [np.nan, np.inf, "high", [0.5, 0.6], 10**400])
def test_a_threshold_must_be_one_finite_number(threshold):
    with pytest.raises(scoring.PredictionError, match="one finite number"):
        scoring.score(BENCHMARK, LOGITS, threshold=threshold)


def test_a_protocol_without_a_threshold_refuses_one():
    with pytest.raises(scoring.PredictionError, match="takes no threshold"):
        scoring.score(BENCHMARK, LOGITS, "annotation", threshold=0.5)


@pytest.mark.parametrize(("kind", "lacking"), [(Kind.LISTS, ["map"]), (Kind.SETS, ["map", *TOP_THREE])])
def test_lists_and_sets_of_any_length_are_the_predictions_themselves(kind, lacking):
    assert (LOGITS >= -1.5).sum(axis=1).max() > 5
    scored = scoring.score(BENCHMARK, LOGITS, threshold=-1.5)
    result = score_as_read(
        BENCHMARK, np.where(LOGITS >= -1.5, LOGITS, -np.inf), "multilabel", kind, threshold=2
    )
    assert result.metrics == scored.metrics | dict.fromkeys(lacking)
    assert (result.threshold, result.short) == (None, False)
    assert about(result, "threshold was not used")
    for found in (result.intervals, paired_test("multilabel", scored.units, result.units)):
        assert [key for key, value in found.items() if value is None] == lacking


def test_stored_units_give_the_same_metrics_and_intervals():
    result, stored = scoring.score(BENCHMARK, LOGITS), io.BytesIO()
    np.savez(stored, allow_pickle=False, **result.units)
    units = np.load(io.BytesIO(stored.getvalue()))
    assert MULTILABEL.summarise(units) == result.metrics
    assert intervals("multilabel", units) == result.intervals
    assert all(low < result.metrics[key] < high for key, (low, high) in result.intervals.items())


def test_a_result_can_be_sent_to_another_process_before_its_intervals_are_asked_for():
    result = scoring.score(BENCHMARK, LOGITS)
    assert pickle.loads(pickle.dumps(result)).intervals == result.intervals


def test_intervals_of_an_array_that_was_since_overwritten_are_refused():
    scores = LOGITS.copy()
    result = scoring.score(BENCHMARK, scores)
    scores[:] = RIVAL
    with pytest.raises(ValueError, match="changed after it was scored"):
        _ = result.intervals


def test_an_interval_stays_between_0_and_1():
    scores = TRUTH - 0.5
    scores[0] *= -1
    assert {high for _, high in scoring.score(BENCHMARK, scores).intervals.values()} >= {1.0}
    assert all(0 <= low <= high <= 1 for low, high in scoring.score(BENCHMARK, -scores).intervals.values())


def test_the_paired_test_finds_a_gain_and_is_symmetric():
    a, b = (scoring.score(BENCHMARK, scores).units for scores in (LOGITS + TRUTH, RIVAL))
    tests = paired_test("multilabel", a, b)
    assert all(tests[key].significant and tests[key].difference > 0 for key in ("map", "cf1", "of1"))
    assert paired_test("multilabel", b, a) == {
        k: Difference(-it.difference, it.p_value) for k, it in tests.items()
    }
    assert set(paired_test("multilabel", a, a).values()) == {Difference(0, 1)}


def test_in_simulation_intervals_cover_and_the_test_rejects_as_often_as_they_should(monkeypatch):
    """Fewer rounds than in use, for speed. One metric's rate has a standard error of 1% here."""
    monkeypatch.setattr(resampling, "RANDOMISATIONS", 199)
    monkeypatch.setattr(resampling, "RESAMPLES", 400)
    covered, rejected = np.transpose(list(simulate(World(1_000, 8, 2.5), test_sets=500).values()))
    assert 0.93 <= covered.mean() <= 0.97
    assert 0.035 <= rejected.mean() <= 0.065
    assert covered.min() >= 0.91
    assert rejected.max() <= 0.08


def test_bands_split_the_words_by_frequency():
    result = scoring.score(BENCHMARK, LOGITS)
    rare, _, frequent = MULTILABEL.bands(BENCHMARK, result.units)
    by_frequency = result.per_word.sort_values("wH")
    assert (rare.words, rare.most, rare.counted_in) == (4, by_frequency["wH"].iloc[3], "test")
    assert rare.metrics["map"] == pytest.approx(by_frequency["AP"][:4].mean())
    assert frequent.metrics["or"] == pytest.approx(
        by_frequency["wC"][8:].sum() / by_frequency["wH"][8:].sum()
    )
