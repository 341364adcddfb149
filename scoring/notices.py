"""Remarks on a result that suggest a mistake in the file. They never change a figure."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .benchmarks.model import Benchmark, Indices, Mask
from .metrics.selection import NOTHING, choose_best
from .predictions import Predictions

CHANCE = (
    "This result is no better than chance. If that is a surprise, check that the rows and columns are in "
    "the official order, or name them, and that higher scores are better: negate distances and losses."
)

# A column is taken to speak for an image if it is among that image's few best.
BEST_PLACES = 3
# It clearly fits a word if it correlates with it this well, on this many images, and far less with its own.
CLEAR_CORRELATION = 0.25
CLEAR_IMAGES = 10
CLEAR_FACTOR = 3
EXAMPLES = 3


def about_column_order(
    benchmark: Benchmark, predictions: Predictions, word_figures: Mapping[str, NDArray[Any]]
) -> list[str]:
    """Says which other words a nameless matrix's columns fit. Hidden labels are never used for it."""
    if benchmark.hidden or not predictions.nameless_columns or not word_figures:
        return []
    suspects = benchmark.evaluated_words[_near_chance(word_figures, len(benchmark.test.names))]
    if len(suspects) < 2:
        return []
    columns, words = _better_fits(benchmark, predictions, suspects)
    if len(columns) < 2:
        return []
    names = benchmark.words
    examples = "; ".join(
        f"the column for “{names[column]}” fits “{names[word]}”"
        for column, word in zip(columns[:EXAMPLES], words[:EXAMPLES], strict=True)
    )
    alphabetical = np.argsort([name.casefold() for name in names], kind="stable")
    # A few columns could agree with the alphabet by accident.
    is_alphabetical = np.count_nonzero(alphabetical[columns] == words) > max(3, 0.75 * len(columns))
    order = "alphabetical order" if is_alphabetical else "another order"
    return [
        f"The columns seem to be in {order}, not in the order of words.txt. {len(columns):,} of them "
        f"clearly fit other words: {examples}{'; and so on' * (len(columns) > EXAMPLES)}. "
        "Save the words' names with the scores, or reorder the columns."
    ]


def _near_chance(word_figures: Mapping[str, NDArray[Any]], images: int) -> Mask:
    """The words that their own column serves badly, among those with enough images to tell."""
    share = word_figures["wH"] / images
    figure = word_figures.get("AP", word_figures["P"])
    return (word_figures["wH"] >= CLEAR_IMAGES) & (figure < np.minimum(3 * share, share + (1 - share) / 4))


def _better_fits(
    benchmark: Benchmark, predictions: Predictions, suspects: Indices
) -> tuple[Indices, Indices]:
    """The columns that clearly fit one of the suspect words better than their own, and those words."""
    labels, width, images = benchmark.relevant, len(benchmark.words), len(benchmark.test.names)
    choice = choose_best(predictions.scores, BEST_PLACES)
    true_counts = benchmark.image_counts(labels)
    beside_labels = choice.columns[:, labels.rows]
    cells, together = np.unique(
        (beside_labels * width + labels.words)[beside_labels != NOTHING], return_counts=True
    )
    column, word = np.divmod(cells, width)
    chosen, true = choice.counts[column] / images, true_counts[word] / images
    spread = np.sqrt(chosen * (1 - chosen) * true * (1 - true))
    correlation = (together / images - chosen * true) / np.maximum(spread, 1e-12)

    own, best_of_column, best_of_word = np.zeros((3, width))
    own[column[column == word]] = correlation[column == word]
    np.maximum.at(best_of_column, column, correlation)
    np.maximum.at(best_of_word, word, correlation)
    clear = (
        np.isin(word, suspects)
        & (together >= CLEAR_IMAGES)
        & (correlation >= np.maximum(CLEAR_CORRELATION, CLEAR_FACTOR * np.maximum(own[column], own[word])))
        & (correlation == best_of_column[column])
        & (correlation == best_of_word[word])
    )
    return column[clear], word[clear]
