"""Predictions as the metrics take them, whatever form the file had."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .benchmarks.model import Catalog

TOP = 5


@dataclass(frozen=True, eq=False)
class Predictions:
    catalog: Catalog
    scores: NDArray[np.floating]
    """Images × columns in the catalog's order, in either memory layout; −inf where left out; no NaN."""
    ranked: bool = True
    """False for word lists, whose scores order an image's words but cannot rank images."""
    notices: tuple[str, ...] = ()
