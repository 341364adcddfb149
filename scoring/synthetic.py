"""Made-up benchmarks and predictions with the shape of real ones. The same seed gives the same data."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from .benchmarks.model import Benchmark, Indices, Labels
from .protocols import protocol_for

# Corel5k's images have one to five words, 3.5 on average.
WORDS_PER_IMAGE = (0.03, 0.12, 0.28, 0.46, 0.11)
# Zipf's law, flattened at the head: the commonest of 260 words is on about a quarter of the images.
ZIPF_OFFSET = 3
# How far a true word's score stands out from the noise at skill 1, in standard deviations.
SIGNAL = 2.0


def make_benchmark(
    *, images: int, words: int | Sequence[str], train_images: int = 0, categories: int = 0, seed: int = 0
) -> Benchmark:
    """Earlier words are more frequent. Each word has an image in each set that has room for all words.

    With `categories`, every image belongs to one and has exactly its words.
    """
    vocabulary = _names("word", words) if isinstance(words, int) else tuple(words)
    random = np.random.default_rng(seed)
    category_words = _draw_words(random, categories, len(vocabulary))

    def draw_images(prefix: str, count: int) -> tuple[Labels, Indices | None]:
        if not categories:
            return _labels(prefix, _draw_words(random, count, len(vocabulary))), None
        membership = random.permutation(count) % categories
        return _labels(prefix, category_words[membership]), membership

    test, test_categories = draw_images("image", images)
    return Benchmark(
        words=vocabulary,
        test=test,
        train=draw_images("train", train_images)[0] if train_images else None,
        categories=_labels("category", category_words) if categories else None,
        test_categories=test_categories,
    )


def make_scores(
    benchmark: Benchmark, protocol: str | None = None, *, skill: float = 1.0, seed: int = 0
) -> NDArray[np.float64]:
    """Images × words (or categories) of Gaussian noise, raised where the truth is. Skill 0 is chance."""
    chosen = protocol_for(benchmark, protocol)
    catalog, truth = chosen.catalog(benchmark), chosen.truth_matrix(benchmark)
    # A stream apart from the benchmark's, so that the noise is unrelated to the labels of the same seed.
    scores = np.random.default_rng([seed, 1]).standard_normal((len(catalog.images), len(catalog.columns)))
    scores[truth.rows, truth.words] += SIGNAL * skill
    return scores


def _draw_words(random: np.random.Generator, rows: int, words: int) -> Indices:
    """Rows × 5 word numbers, with −1 in unused places."""
    weights = 1 / (np.arange(words) + ZIPF_OFFSET)
    most = len(WORDS_PER_IMAGE)
    drawn = random.choice(words, (rows, most), p=weights / weights.sum())
    used = np.arange(most) <= random.choice(most, (rows, 1), p=WORDS_PER_IMAGE)
    places = np.flatnonzero(used)
    if len(places) >= words:
        drawn.flat[random.choice(places, words, replace=False)] = np.arange(words)
    return np.where(used, drawn, -1)


def _labels(prefix: str, drawn: Indices) -> Labels:
    ordered = np.sort(drawn, axis=1)
    distinct = np.diff(ordered, axis=1, prepend=-1) > 0
    return Labels(_names(prefix, len(drawn)), np.nonzero(distinct)[0], ordered[distinct])


def _names(prefix: str, count: int) -> tuple[str, ...]:
    return tuple(f"{prefix}{number}" for number in range(1, count + 1))
