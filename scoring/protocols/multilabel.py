"""Multi-label classification, as on COCO and Pascal VOC: every word that reaches a threshold is predicted."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..benchmarks.model import Benchmark
from ..metrics import jackknife
from ..metrics.family import Family, Floats, Statistics, harmonic_mean, ratio
from ..metrics.parallel import map_rows
from ..metrics.ranking import Ranking
from ..metrics.selection import Selection, select_at_least
from ..predictions import Kind, Pairs, Predictions, Scores
from .base import Assignment, Measurement
from .metric import Metric
from .words import WordProtocol, count_words, precision_and_recall

TOP = 3
TOP_SUFFIX = f"_top{TOP}"
INFLUENCE = "influence_"
PROBABILITY_THRESHOLD, LOGIT_THRESHOLD = 0.5, 0.0

COUNTED_METRICS = {
    "cp": (
        "Per-class precision: of the images that a word is predicted for, the share that truly have it, "
        "averaged over words. A word that is never predicted counts as 0.",
        "mean over words of wC / wauto",
    ),
    "cr": (
        "Per-class recall: of the images that truly have a word, the share that it is predicted for, "
        "averaged over words.",
        "mean over words of wC / wH",
    ),
    "cf1": ("The harmonic mean of CP and CR, not an average of per-word F1.", "2 · CP · CR / (CP + CR)"),
    "op": ("Overall precision: the share of all predicted words that are correct.", "Σ wC / Σ wauto"),
    "or": ("Overall recall: the share of all true words that are predicted.", "Σ wC / Σ wH"),
    "of1": ("The harmonic mean of OP and OR.", "2 · OP · OR / (OP + OR)"),
}
DERIVED_FROM = {"cf1": ("cp", "cr"), "of1": ("op", "or")}


def _declare_metrics() -> Iterator[Metric]:
    percentage = partial(Metric, reference="zhu2017", percent=True, decimals=1)
    yield percentage(
        key="map",
        heading="mAP",
        name="mAP",
        group="All",
        description="Mean average precision. A word's AP is the mean precision at the ranks of its relevant "
        "images, without interpolation; with tied scores, the mean over every order of the tied images.",
        formula="mean over words of AP",
    )
    for suffix in ("", TOP_SUFFIX):
        for key, (description, formula) in COUNTED_METRICS.items():
            among_best = f"{key.upper()}, keeping only the predicted words among each image's three best."
            yield percentage(
                key=key + suffix,
                heading=key.upper(),
                name=f"top-3 {key.upper()}" if suffix else key.upper(),
                group="Top 3" if suffix else "All",
                description=among_best if suffix else description,
                formula=formula,
                leading=key in DERIVED_FROM and not suffix,
                derived_from=tuple(source + suffix for source in DERIVED_FROM.get(key, ())),
            )


class Multilabel(WordProtocol):
    key = "multilabel"
    title = "Multi-label classification"
    description = (
        "For each word all test images are ranked by score, and a word is predicted for an image if its "
        "score reaches a threshold. Pairs that the benchmark marks as ignored count neither way."
    )
    version = 1
    metrics = tuple(_declare_metrics())
    main_metric = "map"
    unit = "image"
    takes_threshold = True
    precision_recall = ("cp", "cr")

    def assign(self, predictions: Predictions, threshold: float | None) -> Assignment:
        if not predictions.ranked:
            unused = (
                "The threshold was not used: the file has no scores, and all its words count as predicted."
            )
            every_word = select_at_least(predictions.scores, -sys.float_info.max)
            return Assignment(every_word, [] if threshold is None else [unused])
        notices = []
        if threshold is None:
            threshold, reason = _default_threshold(predictions.scores)
            notices.append(
                f"A word counts as predicted if its score is at least {threshold:g}, since {reason}. "
                "You can give another threshold; mAP does not depend on it."
            )
        given = select_at_least(predictions.scores, threshold)
        if not given.counts.any():
            notices.append("No score reaches the threshold, so no word is predicted. Give a lower threshold.")
        elif (given.counts == len(predictions.catalog.images)).all():
            notices.append(
                "Every score reaches the threshold, so every word is predicted. Give a higher one."
            )
        return Assignment(given, notices, threshold=threshold)

    def measure(self, benchmark: Benchmark, predictions: Predictions, assignment: Assignment) -> Measurement:
        measured, selections = super().measure(benchmark, predictions, assignment), {"": assignment.given}
        if predictions.kind is not Kind.SETS:
            selections[TOP_SUFFIX] = assignment.given.best(TOP)
            measured.statistics.update(count_words(benchmark, selections[TOP_SUFFIX], TOP_SUFFIX))
        return replace(
            measured,
            resampling_statistics=partial(_influences, benchmark, predictions.scores, selections, measured),
            require_same_scores=partial(
                _require_same_scores, benchmark, predictions.scores, measured.ranking
            ),
        )

    def _values(self, statistics: Statistics) -> Mapping[str, Floats]:
        return {key: value for values in _values_by_family(statistics) for key, value in values.items()}

    def families(self, statistics: Statistics) -> list[Family]:
        """The metrics are no sums over images, so each image's influence stands in for its terms."""
        return [
            jackknife.linear_family(values, {key: statistics[INFLUENCE + key] for key in values})
            for values in _values_by_family(statistics)
        ]


def _default_threshold(scores: Scores) -> tuple[float, str]:
    values = scores.values if isinstance(scores, Pairs) else scores
    # Logits nearly always show in the first rows.
    if _are_probabilities(values[:100]) and _are_probabilities(values):
        return PROBABILITY_THRESHOLD, "all scores lie between 0 and 1"
    return LOGIT_THRESHOLD, "some scores lie outside 0 to 1, as logits do"


def _are_probabilities(values: NDArray[np.floating]) -> bool:
    """Whether all finite scores lie in [0, 1]."""
    # One pass settles the usual case: as unsigned integers, the floats from 0 to 1 are the lowest.
    bits = f"u{values.itemsize}"
    highest = max(map_rows(lambda rows: values[rows].view(bits).max(initial=0), values))
    if highest <= values.dtype.type(1).view(bits):
        return True
    return not (np.isfinite(values) & ((values < 0) | (values > 1))).any()


def _values_by_family(statistics: Statistics) -> Iterator[dict[str, Floats]]:
    words = len(statistics["wH"])
    for suffix in ("", TOP_SUFFIX):
        if words and f"wC{suffix}" in statistics:
            counts = (statistics[name] for name in (f"wC{suffix}", f"wauto{suffix}", "wH"))
            sums = (values.sum() for values in (*precision_and_recall(statistics, suffix), *counts))
            yield _counted_metrics(suffix, words, *sums)
    if "AP" in statistics:
        yield {"map": statistics["AP"].mean()}


def _counted_metrics(suffix: str, words: int, *sums: Floats) -> dict[str, Floats]:
    precisions, recalls, correct, predicted, true = sums
    per_class = precisions / words, recalls / words
    overall = ratio(correct, predicted, 0.0), ratio(correct, true, 0.0)
    values = *per_class, harmonic_mean(*per_class), *overall, harmonic_mean(*overall)
    return {key + suffix: value for key, value in zip(COUNTED_METRICS, values, strict=True)}


def _require_same_scores(benchmark: Benchmark, scores: Scores, ranking: Ranking | None) -> None:
    if ranking and not np.array_equal(scores[benchmark.relevant_by_word.cells], ranking.relevant_scores):
        raise ValueError(
            "The array of scores was changed after it was scored. Ask for the intervals and the assigned "
            "words before you reuse it, or score a copy."
        )


def _influences(
    benchmark: Benchmark, scores: Scores, selections: dict[str, Selection], measured: Measurement
) -> dict[str, NDArray[Any]]:
    relevant, ignored, ranking = benchmark.relevant_by_word, benchmark.ignored_by_word, measured.ranking
    if not len(relevant.columns):
        return {}
    without_each_image: dict[str, Floats] = {}
    for suffix, given in selections.items():
        assigned, correct = (measured.statistics[name + suffix] for name in ("wauto", "wC"))
        sums = jackknife.word_sums_without_each_image(given, assigned, correct, relevant, ignored)
        without_each_image |= _counted_metrics(suffix, len(relevant.columns), *sums)
    if ranking is not None:
        without_each_image["map"] = jackknife.map_without_each_image(scores, ranking, relevant, ignored)
    return {INFLUENCE + key: it for key, it in jackknife.influences(without_each_image).items()}


MULTILABEL = Multilabel()
