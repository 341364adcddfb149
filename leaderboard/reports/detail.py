"""What lies beneath one result's metrics, where the truth is public."""

from dataclasses import dataclass

import numpy as np

from leaderboard.core.disclosure import released_detail
from leaderboard.core.truth_store import load_truth
from leaderboard.models import Evaluation
from scoring.benchmarks.model import Benchmark
from scoring.metrics.annotation import precision_and_recall
from scoring.metrics.family import Units
from scoring.metrics.summary import summarise
from scoring.protocols import ANNOTATION, CATEGORIZATION
from scoring.uncertainty import intervals

BAND_NAMES = ("rare", "middling", "frequent")


@dataclass(frozen=True)
class WordResult:
    word: str
    true: int
    assigned: int
    correct: int
    precision: float
    recall: float
    ap: float | None


@dataclass(frozen=True)
class RetrievalPoint:
    n: int
    precision: float
    recall: float


@dataclass(frozen=True)
class Band:
    """The words that have between `fewest` and `most` images in the set that `counted_in` names."""

    name: str
    words: int
    fewest: int
    most: int
    counted_in: str
    metrics: dict[str, float | None]


@dataclass(frozen=True)
class ResultDetail:
    """Categorization has intervals alone, and word lists have no retrieval curve."""

    intervals: dict[str, tuple[float, float] | None]
    words: list[WordResult]
    retrieval: list[RetrievalPoint]
    bands: list[Band]


def result_detail(evaluation: Evaluation) -> ResultDetail | None:
    """None where the truth is hidden."""
    if not (detail := released_detail(evaluation)):
        return None
    if "wH" not in detail.statistics:
        return ResultDetail(intervals(CATEGORIZATION.key, detail.statistics), [], [], [])
    benchmark = load_truth(evaluation.truth)
    return ResultDetail(
        intervals(ANNOTATION.key, detail.statistics),
        _word_results(benchmark, detail.statistics),
        [RetrievalPoint(**point) for point in detail.retrieval or []],
        _bands(benchmark, detail.statistics),
    )


def word_results(evaluation: Evaluation) -> list[WordResult]:
    """The per-word part of `result_detail` alone."""
    detail = released_detail(evaluation)
    return (
        _word_results(load_truth(evaluation.truth), detail.statistics)
        if detail and "wH" in detail.statistics
        else []
    )


def _word_results(benchmark: Benchmark, statistics: Units) -> list[WordResult]:
    words = [benchmark.words[word] for word in benchmark.evaluated_words]
    columns = [statistics["wH"], statistics["wauto"], statistics["wC"], *precision_and_recall(statistics)]
    ap = statistics["AP"].tolist() if "AP" in statistics else [None] * len(words)
    return list(map(WordResult, words, *(column.tolist() for column in columns), ap))


def _bands(benchmark: Benchmark, statistics: Units) -> list[Band]:
    """Thirds by frequency, as nearly as keeping equally frequent words together allows."""
    labels, counted_in = (benchmark.train, "training") if benchmark.train else (benchmark.test, "test")
    counts = np.bincount(labels.words)[benchmark.evaluated_words]
    ordered = np.sort(counts)
    middle_ranks = (ordered.searchsorted(counts, "left") + ordered.searchsorted(counts, "right")) / 2
    places = (middle_ranks * len(BAND_NAMES) // len(counts)).astype(int)
    return [
        Band(
            name,
            int(inside.sum()),
            int(counts[inside].min()),
            int(counts[inside].max()),
            counted_in,
            summarise(ANNOTATION.key, {key: values[inside] for key, values in statistics.items()}),
        )
        for place, name in enumerate(BAND_NAMES)
        if (inside := places == place).any()
    ]
