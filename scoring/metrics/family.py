"""Metrics as functions of sums over words or images: one definition serves score, interval and test."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Statistics = Mapping[str, NDArray[Any]]
"""Small named arrays, such as counts for each evaluated word, from which a result's metrics follow."""


@dataclass(frozen=True, eq=False)
class Family:
    """Metrics that follow from the same few sums over the sampling units, which are words or images."""

    terms: Floats
    """Sums × units: what each unit adds to each sum."""
    from_sums: Callable[..., dict[str, Floats]]
    """Takes one argument for each sum, a number or an array of resamples. NaN stands for undefined."""

    def values(self) -> dict[str, Floats]:
        return self.from_sums(*self.terms.sum(axis=1))


def family(from_sums: Callable[..., dict[str, Floats]], *terms: NDArray[Any]) -> Family:
    return Family(np.array(terms, dtype=np.float64), from_sums)


def ratio(part: NDArray[Any], whole: NDArray[Any], otherwise: float = np.nan) -> Floats:
    """`part / whole`, or `otherwise` where `whole` is 0."""
    return np.divide(part, whole, out=np.full(np.shape(part), otherwise), where=whole != 0)


def harmonic_mean(precision: Floats, recall: Floats) -> Floats:
    """F1, which is 0 where both are."""
    return ratio(2 * precision * recall, precision + recall, 0.0)
