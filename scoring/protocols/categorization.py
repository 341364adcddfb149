"""Category-based annotation, as on PSU: five categories for each image, whose words it inherits."""

from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..benchmarks.model import Benchmark, Catalog, Indices, Labels
from ..errors import BenchmarkError
from ..metrics.chance import Level
from ..metrics.family import Family, Floats, Statistics, family, ratio
from ..metrics.selection import Choice
from ..predictions import Predictions
from .base import Assignment, Measurement, Protocol
from .five_best import FIVE, assign_five_best
from .metric import Metric

SIGNIFICANCE = 0.0649
RANKS = range(1, FIVE + 1)

METRICS = (
    *(
        Metric(
            key=f"accuracy_r{rank}",
            heading=f"r={rank}",
            name=f"accuracy r={rank}",
            group="Image Categorization Accuracy",
            description="The share of images whose true category is "
            + ("ranked first." if rank == 1 else f"among the best {rank}."),
            formula=f"images with rank of true category ≤ {rank} / all images",
            reference="li2003",
        )
        for rank in RANKS
    ),
    Metric(
        key="coverage_thresholded",
        heading=f"th={SIGNIFICANCE}",
        name=f"coverage th={SIGNIFICANCE}",
        group="Mean Coverage",
        description="Coverage by significant words alone. A word that describes a share p of all categories "
        f"and occurs in j of the five is significant if P(Binomial(5, p) ≥ j) < {SIGNIFICANCE}. This is our "
        "reading of Li and Wang (2003), not checked against the paper's full text.",
        formula="mean over images of |true words ∩ significant words| / |true words|",
        reference="li2003",
        decimals=4,
    ),
    Metric(
        key="coverage",
        heading="no th",
        name="coverage (no th)",
        group="Mean Coverage",
        description="The share of an image's true words found in any of its five categories, averaged over "
        "images.",
        formula="mean over images of |true words ∩ words of the five| / |true words|",
        reference="li2003",
        decimals=4,
    ),
)


class Categorization(Protocol):
    key = "categorization"
    title = "Category-based annotation"
    description = (
        "Each test image is given its five best categories and inherits their words. "
        "Figures are means over the test images."
    )
    version = 2
    metrics = METRICS
    main_metric = "accuracy_r1"
    label = "category"
    unit = "image"
    longest_list = FIVE
    rising = (tuple(f"accuracy_r{rank}" for rank in RANKS), ("coverage_thresholded", "coverage"))
    truth_statistic = "words"

    def is_implied_by(self, benchmark: Benchmark) -> bool:
        return benchmark.categories is not None

    def benchmark_of(self, columns: tuple[str, ...], truth: Labels) -> Benchmark:
        """The columns are categories. They have no words, so there is accuracy but no coverage."""
        if not np.array_equal(truth.rows, np.arange(len(truth.names))):
            raise BenchmarkError(
                "For categorization the truth needs exactly one 1 in each row: the category."
            )
        nothing = np.empty(0, np.intp)
        return Benchmark(
            words=(),
            test=Labels(truth.names, nothing, nothing),
            categories=Labels(columns, nothing, nothing),
            test_categories=truth.words,
            protocol=self.key,
        )

    def truth_matrix(self, benchmark: Benchmark) -> Labels:
        return Labels(benchmark.test.names, np.arange(len(benchmark.test.names)), _true_categories(benchmark))

    def _make_catalog(self, benchmark: Benchmark) -> Catalog:
        return Catalog(benchmark.test.names, _categories(benchmark).names, self.label, (), self.longest_list)

    def assign(self, predictions: Predictions, threshold: float | None) -> Assignment:
        return assign_five_best(predictions, "categories")

    def measure(self, benchmark: Benchmark, predictions: Predictions, assignment: Assignment) -> Measurement:
        categories, best = _categories(benchmark), _best_categories(assignment)
        # The extra last row is empty: it is the one that an unfilled place (−1) selects.
        describes = np.zeros((len(categories.names) + 1, len(benchmark.words)), np.uint8)
        describes[categories.rows, categories.words] = 1
        rows, words = benchmark.relevant.rows, benchmark.relevant.words
        occurrences = np.sum([describes[place[rows], words] for place in best], axis=0, dtype=np.uint8)
        significant = binomial_tail(describes[:-1].mean(axis=0))[occurrences, words] < SIGNIFICANCE
        hit, images = best == _true_categories(benchmark), len(benchmark.test.names)
        counts = {
            "rank": np.where(hit.any(axis=0), hit.argmax(axis=0) + 1, FIVE + 1),
            "words": np.bincount(rows, minlength=images),
            "covered": np.bincount(rows[occurrences > 0], minlength=images),
            "covered_thresholded": np.bincount(rows[significant], minlength=images),
        }
        return Measurement({name: it.astype(np.min_scalar_type(it.max())) for name, it in counts.items()})

    def families(self, statistics: Statistics) -> list[Family]:
        within = [statistics["rank"] <= rank for rank in RANKS]
        return [
            family(_accuracies, np.ones(len(statistics["rank"])), *within),
            _coverage("coverage_thresholded", statistics["covered_thresholded"], statistics["words"]),
            _coverage("coverage", statistics["covered"], statistics["words"]),
        ]

    def chance_levels(self, benchmark: Benchmark, assignment: Assignment) -> dict[str, Level]:
        images, categories = len(benchmark.test.names), len(_categories(benchmark).names)
        levels = {}
        for rank in (1, FIVE):
            accuracy = float(assignment.given.best(rank).counts.sum() / (images * categories))
            levels[f"accuracy_r{rank}"] = Level(accuracy, (accuracy * (1 - accuracy) / images) ** 0.5)
        return levels


def binomial_tail(p: Floats) -> Floats:
    """P(Binomial(5, p) ≥ j), with a row for each j from 0 to 5."""
    exactly = [comb(FIVE, j) * p**j * (1 - p) ** (FIVE - j) for j in range(FIVE + 1)]
    return np.cumsum(exactly[::-1], axis=0)[::-1]


def _categories(benchmark: Benchmark) -> Labels:
    if benchmark.categories is None:
        raise BenchmarkError("This benchmark has no categories.csv, which categorization needs.")
    return benchmark.categories


def _true_categories(benchmark: Benchmark) -> Indices:
    if benchmark.test_categories is None:
        raise BenchmarkError("This benchmark has no test-categories.csv, which categorization needs.")
    return benchmark.test_categories


def _best_categories(assignment: Assignment) -> Indices:
    assert isinstance(assignment.given, Choice)
    return assignment.given.columns


def _accuracies(images: Floats, *within: Floats) -> dict[str, Floats]:
    return {f"accuracy_r{rank}": count / images for rank, count in enumerate(within, 1)}


def _coverage(key: str, covered: NDArray[Any], words: NDArray[Any]) -> Family:
    """An image without true words has no coverage, and is left out of the mean."""
    return family(lambda images, shares: {key: ratio(shares, images)}, words > 0, ratio(covered, words, 0.0))


CATEGORIZATION = Categorization()
