"""What other scripts' conventions make of one `multilabel` file, to explain a difference from yours.

python examples/conventions.py BENCHMARK FILE
"""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

import scoring
from scoring.benchmarks.model import Labels
from scoring.predictions import Pairs
from scoring.protocols import MULTILABEL
from scoring.reading import read_predictions

Array = NDArray[np.generic]


def as_matrix(labels: Labels | None, shape: tuple[int, ...]) -> Array:
    matrix = np.zeros(shape, bool)
    if labels is not None:
        matrix[labels.rows, labels.words] = True
    return matrix


def precisions(hits: Array) -> Array:
    return hits.cumsum() / np.arange(1, len(hits) + 1)


def interpolated(hits: Array) -> Array:
    """At each rank, the highest precision at that rank or below."""
    return np.maximum.accumulate(precisions(hits)[::-1])[::-1]


def eleven_points(hits: Array, scores: Array) -> float:
    return interpolated(hits)[(10 * hits.cumsum()).searchsorted(np.arange(11) * hits.sum())].mean()


def ties_as_one_threshold(hits: Array, scores: Array) -> float:
    return precisions(hits)[(-scores).searchsorted(-scores, "right") - 1][hits].mean()


# Each takes a word's relevance and scores, from the best image down; tied images are in the official order.
AVERAGE_PRECISIONS: dict[str, Callable[[Array, Array], float]] = {
    "tied images in the official order": lambda hits, scores: precisions(hits)[hits].mean(),
    "tied images as one threshold, as in scikit-learn": ties_as_one_threshold,
    "interpolated precision": lambda hits, scores: interpolated(hits)[hits].mean(),
    "interpolated precision at eleven recall levels": eleven_points,
}


def conventions(benchmark: scoring.Benchmark, path: str) -> Iterator[tuple[str, str, float]]:
    """The key of a metric, a way of computing it, and its value."""
    predictions = read_predictions(path, MULTILABEL.catalog(benchmark))
    if not predictions.ranked:
        sys.exit("These conventions concern scores, and the file has only words.")
    scores = predictions.scores.dense() if isinstance(predictions.scores, Pairs) else predictions.scores
    truth, ignored = (as_matrix(labels, scores.shape) for labels in (benchmark.relevant, benchmark.ignored))
    result = scoring.score(benchmark, predictions, MULTILABEL.key)

    yield "map", "AnnoBoard", result.metrics["map"]
    for name, average_precision in AVERAGE_PRECISIONS.items():
        values = []
        for word in benchmark.evaluated_words:
            rows = np.flatnonzero(~ignored[:, word])
            rows = rows[np.argsort(-scores[rows, word], kind="stable")]
            values.append(average_precision(truth[rows, word], scores[rows, word]))
        yield "map", name, np.mean(values)
    for name, present in (("absent", truth), ("present", truth | ignored)):
        relabelled = replace(benchmark, test=Labels(benchmark.test.names, *np.nonzero(present)), ignored=None)
        metrics = scoring.score(relabelled, predictions, MULTILABEL.key).metrics
        yield "map", f"ignored pairs counted as {name}", metrics["map"]

    words = result.per_word
    yield "cf1", f"AnnoBoard, at its default threshold of {result.threshold:g}", result.metrics["cf1"]
    yield "cf1", "the mean of the words' F1", (2 * words["wC"] / (words["wH"] + words["wauto"])).mean()
    lower = scoring.score(benchmark, predictions, MULTILABEL.key, threshold=0.3)
    yield "cf1", "a threshold of 0.3", lower.metrics["cf1"]

    yield "cf1_top3", "AnnoBoard", result.metrics["cf1_top3"]
    unlimited = scoring.score(benchmark, predictions, MULTILABEL.key, threshold=-sys.float_info.max)
    yield "cf1_top3", "the three best words, whatever their scores", unlimited.metrics["cf1_top3"]


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    print("| figure | convention | value |\n|---|---|--:|")
    for key, name, value in conventions(scoring.load_benchmark(sys.argv[1]), sys.argv[2]):
        print(f"| {MULTILABEL.metric(key).name} | {name} | {MULTILABEL.metric(key).format(value)} |")
