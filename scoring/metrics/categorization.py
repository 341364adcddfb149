"""The `categorization` protocol: figures for each test image, and their means."""

from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..benchmarks.model import Benchmark
from ..predictions import TOP, Predictions
from .choice import Choice
from .family import Family, Floats, Units, family, ratio

SIGNIFICANCE = 0.0649


def measure(
    benchmark: Benchmark, predictions: Predictions, choice: Choice
) -> tuple[dict[str, NDArray[Any]], None]:
    categories, true_categories = benchmark.categories, benchmark.test_categories
    assert categories is not None and true_categories is not None
    # The extra last row is empty: it is the one that an unfilled place (NOTHING) selects.
    describes = np.zeros((len(categories.names) + 1, len(benchmark.words)), np.uint8)
    describes[categories.rows, categories.words] = 1
    rows, words = benchmark.test.rows, benchmark.test.words
    occurrences = np.sum([describes[place[rows], words] for place in choice.best.T], axis=0, dtype=np.uint8)
    significant = binomial_tail(describes[:-1].mean(axis=0))[occurrences, words] < SIGNIFICANCE
    hit = choice.best == true_categories[:, None]
    units = {
        "rank": np.where(hit.any(axis=1), hit.argmax(axis=1) + 1, TOP + 1),
        "words": np.bincount(rows, minlength=len(hit)),
        "covered": np.bincount(rows[occurrences > 0], minlength=len(hit)),
        "covered_thresholded": np.bincount(rows[significant], minlength=len(hit)),
    }
    return {name: values.astype(np.min_scalar_type(values.max())) for name, values in units.items()}, None


def binomial_tail(p: Floats) -> Floats:
    """P(Binomial(5, p) ≥ j), with a row for each j from 0 to 5."""
    exactly = [comb(TOP, j) * p**j * (1 - p) ** (TOP - j) for j in range(TOP + 1)]
    return np.cumsum(exactly[::-1], axis=0)[::-1]


def families(units: Units) -> list[Family]:
    within = [units["rank"] <= rank for rank in range(1, TOP + 1)]
    return [
        family(_accuracies, np.ones(len(units["rank"])), *within),
        _coverage("coverage_thresholded", units["covered_thresholded"], units["words"]),
        _coverage("coverage", units["covered"], units["words"]),
    ]


def _accuracies(images: Floats, *within: Floats) -> dict[str, Floats]:
    return {f"accuracy_r{rank}": count / images for rank, count in enumerate(within, 1)}


def _coverage(key: str, covered: NDArray[Any], words: NDArray[Any]) -> Family:
    """An image without true words has no coverage, and is left out of the mean."""
    return family(lambda images, shares: {key: ratio(shares, images)}, words > 0, ratio(covered, words, 0.0))
