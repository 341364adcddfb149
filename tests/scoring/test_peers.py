"""Agreement with scikit-learn and trec_eval without ties, and the stated difference with them."""

import numpy as np
import pytest
import pytrec_eval
from sklearn.metrics import average_precision_score, precision_recall_fscore_support

import scoring
from scoring.synthetic import make_benchmark, make_scores
from tests.support.matrices import benchmark_of, five_best, truth_of


def trec_eval(truth, scores, measures):
    words = range(truth.shape[1])
    relevant = {str(word): {str(row): 1 for row in np.flatnonzero(truth[:, word])} for word in words}
    run = {str(word): {str(row): float(value) for row, value in enumerate(scores[:, word])} for word in words}
    found = pytrec_eval.RelevanceEvaluator(relevant, measures).evaluate(run)
    return [found[str(word)] for word in words]


@pytest.mark.parametrize("seed", range(3))
def test_each_word_agrees_with_scikit_learn(seed):
    benchmark = make_benchmark(images=300, words=70, seed=seed)
    truth, scores = truth_of(benchmark), make_scores(benchmark, seed=seed)
    assigned = np.zeros_like(truth)
    for image, row in enumerate(scores):
        assigned[image, five_best(row)] = True
    precision, recall, _, support = precision_recall_fscore_support(truth, assigned, zero_division=0)
    ap = average_precision_score(truth, scores, average=None)

    result = scoring.score(benchmark, scores)

    expected = [support, assigned.sum(axis=0), (assigned & truth).sum(axis=0), precision, recall, ap]
    assert list(result.per_word) == ["wH", "wauto", "wC", "P", "R", "AP"]
    np.testing.assert_allclose(result.per_word.to_numpy().T, expected, rtol=0, atol=1e-12)
    assert result.metrics == pytest.approx(
        {
            "precision": precision.mean(),
            "recall": recall.mean(),
            "f1": 2 / (1 / precision.mean() + 1 / recall.mean()),
            "nzr": np.count_nonzero(recall),
            "map": ap.mean(),
            "map_nzr": ap[recall > 0].mean(),
        },
        abs=1e-12,
    )


def test_retrieval_agrees_with_trec_eval():
    benchmark = make_benchmark(images=200, words=40)
    scores = make_scores(benchmark)
    peer = trec_eval(truth_of(benchmark), scores, {"map", "P.1,5,10,20,50,100", "recall.1,5,10,20,50,100"})

    result = scoring.score(benchmark, scores)

    assert list(result.per_word["AP"]) == pytest.approx([word["map"] for word in peer], abs=1e-12)
    assert [point["n"] for point in result.retrieval] == [1, 5, 10, 20, 50, 100]
    for point in result.retrieval:
        for key, ours, theirs in (("precision", "P", "P"), ("recall", "R", "recall")):
            expected = [word[f"{theirs}_{point['n']}"] for word in peer]
            assert list(result.retrieval_per_word[f"{ours}@{point['n']}"]) == pytest.approx(expected)
            assert point[key] == pytest.approx(np.mean(expected))


@pytest.mark.parametrize(("relevant", "by_trec_eval"), [(0, 1 / 4), (3, 1)])
def test_the_documented_tie_example(relevant, by_trec_eval):
    truth, scores = np.eye(4, dtype=bool)[:, [relevant]], np.full((4, 1), 0.5)
    assert scoring.score(benchmark_of(truth), scores).metrics["map"] == pytest.approx(25 / 48)
    assert average_precision_score(truth[:, 0], scores[:, 0]) == 1 / 4
    assert trec_eval(truth, scores, {"map"})[0]["map"] == by_trec_eval
