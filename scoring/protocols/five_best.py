"""The rule of the classic protocols: an image is given its five best words, or categories."""

import numpy as np

from ..benchmarks.model import Catalog, Mask
from ..metrics.selection import NOTHING, choose_best
from ..predictions import Predictions
from .base import Assignment

FIVE = 5


def assign_five_best(predictions: Predictions, plural: str) -> Assignment:
    """`plural` is what the notices call the columns."""
    catalog, six = predictions.catalog, choose_best(predictions.scores, FIVE + 1)
    short = six.columns[min(FIVE, six.width) - 1] == NOTHING
    tied = (six.values[FIVE - 1] == six.values[FIVE]) & (six.columns[FIVE] != NOTHING)
    notices = []
    if short.any():
        notices.append(
            f"Fewer than five {plural} are given for {_images(catalog, short)}. The result is not comparable "
            f"with those that give five, so a table shows it without a rank."
        )
    if tied.any():
        notices.append(
            f"Scores tie at fifth place for {_images(catalog, tied)}. The {catalog.label} that stands "
            f"first in the official order wins a tie. If the scores were rounded, save them with more digits."
        )
    return Assignment(six.best(FIVE), notices, short=bool(short.any()))


def _images(catalog: Catalog, marked: Mask) -> str:
    count, first = np.count_nonzero(marked), catalog.images[marked.argmax()]
    return f"{count:,} of {len(marked):,} images ({'the first is ' if count > 1 else ''}“{first}”)"
