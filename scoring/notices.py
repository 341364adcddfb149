"""Remarks on valid predictions. Nothing here is given the test labels, so no remark can leak them."""

import numpy as np
from numpy.typing import NDArray

from .benchmarks.model import Catalog
from .metrics.choice import Choice
from .predictions import Predictions

CHANCE = (
    "This result is no better than chance. If that is a surprise, check that the rows and columns are in "
    "the official order, or name them, and that higher scores are better: negate distances and losses."
)


def about_file(predictions: Predictions, choice: Choice) -> list[str]:
    catalog, notices = predictions.catalog, list(predictions.notices)
    words = catalog.label == "word"
    if choice.short.any():
        notices.append(
            f"Fewer than five {'words' if words else 'categories'} are given for "
            f"{_images(catalog, choice.short)}."
            + (" That can raise P, so the result is not comparable with five-word results." if words else "")
        )
    if choice.tied.any():
        notices.append(
            f"Scores tie at fifth place for {_images(catalog, choice.tied)}. The {catalog.label} that stands "
            f"first in the official order wins a tie. If the scores were rounded, save them with more digits."
        )
    return notices


def _images(catalog: Catalog, marked: NDArray[np.bool_]) -> str:
    count, first = np.count_nonzero(marked), catalog.images[marked.argmax()]
    return f"{count:,} of {len(marked):,} images ({'the first is ' if count > 1 else ''}“{first}”)"
