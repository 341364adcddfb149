"""The scorers that a researcher would otherwise use. Each returns P, R and MAP.

Each is given the truth in the form it likes best, prepared outside the timing, and ignores ties.
"""

from collections.abc import Callable

import numpy as np
import pytrec_eval
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score, precision_recall_fscore_support

from scoring import Benchmark

Truth = NDArray[np.bool_]
Scores = NDArray[np.floating]


def truth_matrix(benchmark: Benchmark) -> Truth:
    truth = np.zeros((len(benchmark.test.names), len(benchmark.words)), bool)
    truth[benchmark.test.rows, benchmark.test.words] = True
    return truth


def with_scikit_learn(truth: Truth, scores: Scores) -> tuple[float, float, float]:
    precision, recall, _, _ = precision_recall_fscore_support(
        truth, best_few(scores, 5), average="macro", zero_division=0
    )
    return precision, recall, average_precision_score(truth, scores, average="macro")


def with_numpy(truth: Truth, scores: Scores) -> tuple[float, float, float]:
    """Fully vectorised: argsort every word's scores, then take cumulative sums of the hits."""
    assigned, true_counts = best_few(scores, 5), truth.sum(axis=0)
    correct = (assigned & truth).sum(axis=0)
    order = np.argsort(np.negative(scores.T, order="C"), axis=1)
    hits = np.take_along_axis(np.ascontiguousarray(truth.T), order, axis=1)
    ap = (hits.cumsum(axis=1) * hits) @ (1 / np.arange(1, len(scores) + 1)) / true_counts
    return (correct / np.maximum(assigned.sum(axis=0), 1)).mean(), (correct / true_counts).mean(), ap.mean()


def prepare_trec_eval(truth: Truth, scores: Scores) -> Callable[[], float]:
    """MAP alone. Turning the matrix into dictionaries is not timed either."""
    names = [str(image) for image in range(len(scores))]
    relevant = {str(word): {names[row]: 1 for row in np.flatnonzero(it)} for word, it in enumerate(truth.T)}
    run = {str(word): dict(zip(names, it.tolist(), strict=True)) for word, it in enumerate(scores.T)}
    evaluator = pytrec_eval.RelevanceEvaluator(relevant, {"map"})
    return lambda: float(np.mean([word["map"] for word in evaluator.evaluate(run).values()]))


def best_few(scores: Scores, places: int) -> Truth:
    assigned = np.zeros(scores.shape, bool)
    np.put_along_axis(assigned, np.argpartition(scores, -places, axis=1)[:, -places:], True, axis=1)
    return assigned
