"""The `annotation` protocol: figures for each evaluated word, and their means."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..benchmarks.model import Benchmark
from ..predictions import Predictions
from .choice import Choice
from .family import Family, Floats, Units, family, ratio
from .ranking import Ranking, rank_relevant
from .retrieval import average_precision


def measure(
    benchmark: Benchmark, predictions: Predictions, choice: Choice
) -> tuple[dict[str, NDArray[Any]], Ranking | None]:
    vocabulary, evaluated = len(benchmark.words), benchmark.evaluated_words
    rows, words = benchmark.test.rows, benchmark.test.words
    true_counts = np.bincount(words, minlength=vocabulary)[evaluated]
    correct = np.logical_or.reduce([place[rows] == words for place in choice.best.T])
    units: dict[str, NDArray[Any]] = {
        "wH": true_counts.astype(np.int32),
        "wauto": choice.times_chosen[evaluated].astype(np.int32),
        "wC": np.bincount(words[correct], minlength=vocabulary)[evaluated].astype(np.int32),
    }
    if not predictions.ranked:
        return units, None
    kept = np.isin(words, evaluated, kind="table")
    # NumPy sorts 16-bit integers by radix, in linear time.
    by_word = words[kept].astype(np.min_scalar_type(vocabulary)).argsort(kind="stable")
    ranking = rank_relevant(predictions.scores, evaluated, rows[kept][by_word], true_counts)
    return units | {"AP": average_precision(ranking)}, ranking


def precision_and_recall(units: Units) -> tuple[Floats, Floats]:
    """For each word. A word that is never assigned has precision 0."""
    return ratio(units["wC"], units["wauto"], 0.0), units["wC"] / units["wH"]


def families(units: Units) -> list[Family]:
    recalled = units["wC"] > 0
    each = np.ones(len(recalled))
    found = [family(_annotation_means, each, *precision_and_recall(units), recalled)]
    if "AP" in units:
        found.append(family(_retrieval_means, each, units["AP"], recalled, units["AP"] * recalled))
    return found


def _annotation_means(
    words: Floats, precision: Floats, recall: Floats, recalled: Floats
) -> dict[str, Floats]:
    precision, recall = precision / words, recall / words
    f1 = ratio(2 * precision * recall, precision + recall, 0.0)
    return {"precision": precision, "recall": recall, "f1": f1, "nzr": recalled}


def _retrieval_means(words: Floats, ap: Floats, recalled: Floats, recalled_ap: Floats) -> dict[str, Floats]:
    return {"map": ap / words, "map_nzr": ratio(recalled_ap, recalled)}
