"""What the protocols share that count, for each evaluated word, its true, assigned and correct images.

The literature calls those counts wH, wauto and wC, and so do the statistics.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..benchmarks.model import Benchmark, Catalog, ImagesByWord, Indices
from ..metrics.chance import Level, recall_and_map_by_chance
from ..metrics.family import Floats, Statistics, ratio
from ..metrics.ranking import rank_relevant
from ..metrics.retrieval import average_precision
from ..metrics.selection import Selection
from ..predictions import Predictions
from .base import Assignment, Band, Measurement, Protocol

BAND_NAMES = ("rare", "middling", "frequent")
# How the names of the statistics begin that have one value for each evaluated word.
WORD_STATISTICS = ("wH", "wauto", "wC", "AP")


class WordProtocol(Protocol):
    label = "word"
    truth_statistic = "wH"
    precision_recall: tuple[str, str]

    def _make_catalog(self, benchmark: Benchmark) -> Catalog:
        subsets = []
        if benchmark.train is not None:
            subsets.append(("training", np.flatnonzero(benchmark.image_counts(benchmark.train))))
        if not benchmark.hidden and len(benchmark.evaluated_words):
            subsets.append(("evaluated", benchmark.evaluated_words))
        narrower = tuple(subset for subset in subsets if len(subset[1]) < len(benchmark.words))
        return Catalog(benchmark.test.names, benchmark.words, self.label, narrower, self.longest_list)

    def measure(self, benchmark: Benchmark, predictions: Predictions, assignment: Assignment) -> Measurement:
        relevant = benchmark.relevant_by_word
        statistics = {"wH": relevant.counts.astype(np.int32), **count_words(benchmark, assignment.given)}
        if not predictions.ranked or not len(relevant.columns):
            return Measurement(statistics)
        ranking = rank_relevant(predictions.scores, relevant, benchmark.ignored_by_word)
        return Measurement({**statistics, "AP": average_precision(ranking)}, ranking)

    def chance_levels(self, benchmark: Benchmark, assignment: Assignment) -> dict[str, Level]:
        recall, mean_ap = recall_and_map_by_chance(benchmark, assignment.given.counts)
        return {self.precision_recall[1]: recall, "map": mean_ap}

    def word_figures(self, statistics: Statistics) -> dict[str, NDArray[Any]]:
        """wH, wauto, wC, P and R; and AP, unless the predictions were word lists."""
        precision, recall = precision_and_recall(statistics)
        figures = {name: statistics[name] for name in ("wH", "wauto", "wC")} | {"P": precision, "R": recall}
        return figures | ({"AP": statistics["AP"]} if "AP" in statistics else {})

    def bands(self, benchmark: Benchmark, statistics: Statistics) -> list[Band]:
        """Thirds by frequency, as nearly as keeping equally frequent words together allows."""
        labels, counted_in = (
            (benchmark.train, "training") if benchmark.train else (benchmark.relevant, "test")
        )
        counts = benchmark.image_counts(labels)[benchmark.evaluated_words]
        ordered = np.sort(counts)
        middle_ranks = (ordered.searchsorted(counts, "left") + ordered.searchsorted(counts, "right")) / 2
        places = (middle_ranks * len(BAND_NAMES) // len(counts)).astype(int)
        by_word = {name: values for name, values in statistics.items() if name.startswith(WORD_STATISTICS)}
        return [
            Band(
                name,
                int(inside.sum()),
                int(counts[inside].min()),
                int(counts[inside].max()),
                counted_in,
                self.summarise({key: values[inside] for key, values in by_word.items()}),
            )
            for place, name in enumerate(BAND_NAMES)
            if (inside := places == place).any()
        ]


def count_words(benchmark: Benchmark, given: Selection, suffix: str = "") -> dict[str, NDArray[Any]]:
    """wauto and wC of each evaluated word, under those names and the suffix. Ignored pairs do not count."""
    assigned = given.counts[benchmark.evaluated_words] - _count_given(given, benchmark.ignored_by_word)
    correct = _count_given(given, benchmark.relevant_by_word)
    return {f"wauto{suffix}": assigned.astype(np.int32), f"wC{suffix}": correct.astype(np.int32)}


def precision_and_recall(statistics: Statistics, suffix: str = "") -> tuple[Floats, Floats]:
    """For each word. A word that is never assigned has precision 0."""
    correct = statistics[f"wC{suffix}"]
    return ratio(correct, statistics[f"wauto{suffix}"], 0.0), correct / statistics["wH"]


def _count_given(given: Selection, pairs: ImagesByWord) -> Indices:
    return np.diff(np.flatnonzero(given.has(*pairs.cells)).searchsorted(pairs.starts))
