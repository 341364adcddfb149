"""Whether figures are no better than those of predictions that ignore the images.

The true chance level depends on the test labels, so a verdict based on it could leak hidden ones. It is
estimated from what is public, and compared with the figures as they are published: rounded.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..benchmarks.model import Benchmark, Indices
from .family import Floats

PUBLISHED_DECIMALS = 3
DEVIATIONS = 3.5
# The training set only approximates the test set's word frequencies.
ESTIMATE_MARGIN = 1.1
# On a few images luck could explain any score. This far from chance towards perfect, we say nothing.
CLEARLY_BETTER = 0.25
# Assumed where no labels at all are public.
TYPICAL_WORDS_PER_IMAGE = 5


class Level(NamedTuple):
    """A metric's distribution under chance."""

    mean: float
    deviation: float

    @property
    def ceiling(self) -> float:
        lucky = ESTIMATE_MARGIN * self.mean + DEVIATIONS * self.deviation + 0.5 * 10**-PUBLISHED_DECIMALS
        return min(lucky, self.mean + CLEARLY_BETTER * (1 - self.mean), 1 - 10**-PUBLISHED_DECIMALS)


def within_chance(metrics: Mapping[str, float | None], levels: Mapping[str, Level]) -> bool:
    """Whether luck could explain every one of these metrics that has a value."""
    verdicts = [
        round(value, PUBLISHED_DECIMALS) <= level.ceiling
        for key, level in levels.items()
        if (value := metrics[key]) is not None
    ]
    return bool(verdicts) and all(verdicts)


def recall_and_map_by_chance(benchmark: Benchmark, times_assigned: Indices) -> tuple[Level, Level]:
    """Mean recall and mean AP, if each word goes to as many images as it does, but to random ones."""
    images, frequency = len(benchmark.test.names), _public_frequencies(benchmark)
    evaluated = 1 - (1 - frequency) ** images  # the probability that a word has a test image
    true_images = np.maximum(1, images * frequency / np.maximum(evaluated, 1e-12))

    def mean_over_words(mean: Floats, variance: Floats) -> Level:
        words = evaluated.sum()
        return Level((evaluated * mean).sum() / words, np.sqrt((evaluated * variance).sum()) / words)

    assigned = times_assigned / images
    # The AP of a random ranking: that of a lone relevant image, plus the density of the others.
    lone = np.mean(1 / np.arange(1, images + 1))
    ap = lone + (1 - lone) * (true_images - 1) / max(1, images - 1)
    return (
        mean_over_words(assigned, assigned * (1 - assigned) / true_images),
        mean_over_words(ap, np.pi**2 / 6 / (images * true_images)),
    )


def _public_frequencies(benchmark: Benchmark) -> Floats:
    """The share of images that have each word, as far as anybody may know it."""
    for labels in (benchmark.train, None if benchmark.hidden else benchmark.relevant):
        if labels is not None and len(labels.words):
            return benchmark.image_counts(labels) / len(labels.names)
    return np.full(len(benchmark.words), min(0.5, TYPICAL_WORDS_PER_IMAGE / len(benchmark.words)))
