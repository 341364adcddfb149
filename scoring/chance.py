"""Whether a result is no better than predictions that ignore the images.

The true chance level depends on the test labels, so a verdict based on it could leak them. It is
estimated here from the training labels, and compared with the metrics as they are published: rounded.
"""

from collections.abc import Mapping

import numpy as np

from .benchmarks.model import Labels
from .metrics.choice import Choice
from .metrics.family import Floats
from .predictions import TOP

PUBLISHED_DECIMALS = 3
DEVIATIONS = 3.5
# The training set only approximates the test set's word frequencies.
ESTIMATE_MARGIN = 1.1
# On a few images luck could explain any score. This far from chance towards perfect, we say nothing.
CLEARLY_BETTER = 0.25

Level = tuple[float, float]
"""The mean and standard deviation of a metric under chance."""


def no_better_than_chance(metrics: Mapping[str, float | None], choice: Choice, train: Labels | None) -> bool:
    levels = _word_levels(choice, train) if "recall" in metrics else _category_levels(choice)
    return all(
        round(value, PUBLISHED_DECIMALS) <= _ceiling(*level)
        for key, level in levels.items()
        if (value := metrics[key]) is not None
    )


def _ceiling(mean: float, deviation: float) -> float:
    lucky = ESTIMATE_MARGIN * mean + DEVIATIONS * deviation + 0.5 * 10**-PUBLISHED_DECIMALS
    return min(lucky, mean + CLEARLY_BETTER * (1 - mean), 1 - 10**-PUBLISHED_DECIMALS)


def _word_levels(choice: Choice, train: Labels | None) -> dict[str, Level]:
    images, words = len(choice.best), len(choice.times_chosen)
    if train is None or not len(train.words):
        frequency = np.full(words, min(1, TOP / words))
    else:
        frequency = np.bincount(train.words, minlength=words) / len(train.names)
    evaluated = 1 - (1 - frequency) ** images  # the probability that a word has a test image
    true_images = np.maximum(1, images * frequency / np.maximum(evaluated, 1e-12))

    def mean_over_words(mean: Floats, variance: Floats) -> Level:
        return float(evaluated @ mean / evaluated.sum()), float(
            np.sqrt(evaluated @ variance) / evaluated.sum()
        )

    assigned = choice.times_chosen / images
    # The AP of a random ranking: that of a lone relevant image, plus the density of the others.
    lone = np.mean(1 / np.arange(1, images + 1))
    ap = lone + (1 - lone) * (true_images - 1) / max(1, images - 1)
    return {
        "recall": mean_over_words(assigned, assigned * (1 - assigned) / true_images),
        "map": mean_over_words(ap, np.pi**2 / 6 / (images * true_images)),
    }


def _category_levels(choice: Choice) -> dict[str, Level]:
    images, categories = len(choice.best), len(choice.times_chosen)
    levels = {}
    for rank in (1, TOP):
        accuracy = np.count_nonzero(choice.best[:, :rank] >= 0) / (images * categories)
        levels[f"accuracy_r{rank}"] = (float(accuracy), float(np.sqrt(accuracy * (1 - accuracy) / images)))
    return levels
