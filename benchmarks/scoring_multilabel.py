"""All thirteen `multilabel` figures, timed beside the peers.

python -m benchmarks.scoring_multilabel [BENCHMARK ...]

A benchmark is a name or a folder. The labels are real and the scores made up. torchmetrics is timed if it is
installed. The peers are spared the work of ignoring pairs, and are given the truth as a matrix. The scorer
is given a loaded benchmark; the second table has its time from a matrix.
"""

import importlib.util
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import average_precision_score, precision_recall_fscore_support

import scoring
from scoring.protocols import f1_score
from scoring.synthetic import make_scores
from scoring.uncertainty import paired_test

from .scoring_peers import Scores, Truth, best_few, truth_matrix
from .timing import best_time, duration, print_setting, print_table

BENCHMARKS = ("voc2007", "coco2014", "openimages-common", "openimages-rare")
THRESHOLD = 0.5
Peer = Callable[[Truth, Scores], list[float]]


def with_numpy(truth: Truth, scores: Scores) -> list[float]:
    """The loop over words that papers' scripts have."""
    ranks, precisions = np.arange(1, len(scores) + 1), []
    for word in range(scores.shape[1]):
        hits = truth[np.argsort(-scores[:, word]), word]
        precisions.append((hits.cumsum()[hits] / ranks[hits]).mean())
    figures, true = [np.mean(precisions)], truth.sum(axis=0)
    for predicted in _predicted(scores):
        figures += _from_counts((predicted & truth).sum(axis=0), predicted.sum(axis=0), true)
    return figures


def with_torchmetrics(truth: Truth, scores: Scores) -> list[float]:
    import torch
    from torchmetrics.functional.classification import multilabel_average_precision, multilabel_stat_scores

    target, preds, words = torch.from_numpy(truth).long(), torch.from_numpy(scores), scores.shape[1]
    figures = [multilabel_average_precision(preds, target, words, validate_args=False).item()]
    predicted = preds >= THRESHOLD
    among_best = torch.zeros_like(predicted).scatter_(1, preds.topk(3).indices, True)
    for given in (predicted, predicted & among_best):
        counts = multilabel_stat_scores(given, target, words, average=None, validate_args=False).numpy()
        figures += _from_counts(counts[:, 0], counts[:, 0] + counts[:, 1], counts[:, 4])
    return figures


def with_scikit_learn(truth: Truth, scores: Scores) -> list[float]:
    figures = [average_precision_score(truth, scores, average="macro")]
    for predicted in _predicted(scores):
        for average in ("macro", "micro"):
            precision, recall, _, _ = precision_recall_fscore_support(
                truth, predicted, average=average, zero_division=0
            )
            figures += [precision, recall, f1_score(precision, recall)]
    return figures


def _predicted(scores: Scores) -> tuple[Truth, Truth]:
    predicted = scores >= THRESHOLD
    return predicted, predicted & best_few(scores, 3)


def _from_counts(
    correct: NDArray[np.intp], predicted: NDArray[np.intp], true: NDArray[np.intp]
) -> list[float]:
    per_class = (correct / np.maximum(predicted, 1)).mean(), (correct / true).mean()
    overall = correct.sum() / predicted.sum(), correct.sum() / true.sum()
    return [*per_class, f1_score(*per_class), *overall, f1_score(*overall)]


def probabilities(
    benchmark: scoring.Benchmark, *, skill: float = 1.7, bias: float = 2.7, seed: int = 0
) -> Scores:
    """By default, a trained model's."""
    return 1 / (1 + np.exp(bias - make_scores(benchmark, "multilabel", skill=skill, seed=seed)))


def kinds_of_scores(benchmark: scoring.Benchmark) -> dict[str, Scores]:
    """A trained model's, with an mAP of 60 to 90; and a weak one's, of which half reach the threshold."""
    trained = probabilities(benchmark)
    return {
        "float32": trained.astype(np.float32),
        "float64": trained,
        "float32, heavy ties": trained.round(1).astype(np.float32),
        "float32, weak model": probabilities(benchmark, skill=0.75, bias=0).astype(np.float32),
    }


def against_peers(name: str, benchmark: scoring.Benchmark, peers: dict[str, Peer]) -> Iterator[list[str]]:
    truth = truth_matrix(benchmark)
    for kind, scores in kinds_of_scores(benchmark).items():
        ours = best_time(partial(scoring.score, benchmark, scores, "multilabel"))
        # Ties make the peers differ by design, and float32 has a few by accident.
        expected = scoring.score(replace(benchmark, ignored=None), scores, "multilabel").metrics
        cells = []
        for peer in peers.values():
            answers: list[list[float]] = []
            seconds = best_time(lambda: answers.append(peer(truth, scores)))  # noqa: B023
            if kind == "float64":
                np.testing.assert_allclose(answers[0], list(expected.values()), rtol=0, atol=1e-6)
            cells.append(f"{duration(seconds)} ({seconds / ours:.1f}x)")
        yield [f"{name}, {len(truth):,} × {truth.shape[1]}", kind, duration(ours), *cells]


def other_costs(name: str, benchmark: scoring.Benchmark) -> list[str]:
    a, b = (probabilities(benchmark, seed=seed).astype(np.float32) for seed in (0, 1))
    score = partial(scoring.score, benchmark, protocol="multilabel")
    jobs = (
        partial(scoring.score, truth_matrix(benchmark), a, "multilabel"),
        partial(score, np.asfortranarray(a)),
        lambda: score(a).units,
        lambda: score(a).intervals,
        lambda: paired_test("multilabel", score(a).units, score(b).units),
    )
    return [name, *(duration(best_time(job)) for job in jobs)]


def main(names: list[str]) -> None:
    peers: dict[str, Peer] = {"NumPy argsort loop": with_numpy, "scikit-learn": with_scikit_learn}
    packages = ["numpy", "scikit-learn"]
    if importlib.util.find_spec("torchmetrics"):
        peers["torchmetrics"] = with_torchmetrics
        packages += ["torch", "torchmetrics"]
        importlib.import_module("torchmetrics")  # now, so that it is not timed
    benchmarks = {Path(name).name: scoring.load_benchmark(name) for name in names}
    print_setting(*packages)
    print_table(
        "Scoring an array (in brackets, how many times as long as `scoring.score`)",
        ["labels", "scores", "scoring.score", *peers],
        (row for name, benchmark in benchmarks.items() for row in against_peers(name, benchmark, peers)),
    )
    print_table(
        "Other costs (float32; each includes the scoring)",
        ["labels", "truth as an array", "column-major", "statistics to store", "intervals", "paired test"],
        (other_costs(name, benchmark) for name, benchmark in benchmarks.items()),
    )


if __name__ == "__main__":
    main(sys.argv[1:] or list(BENCHMARKS))
