"""Ranked retrieval for each word. With ties, a figure is its mean over every order of the tied images."""

import numpy as np
from numpy.typing import NDArray

from ..benchmarks.model import Indices
from .ranking import Ranking

CUTOFFS = (1, 5, 10, 20, 50, 100)


def average_precision(ranking: Ranking) -> NDArray[np.float64]:
    """Non-interpolated AP, one value for each word.

    A group of n tied images, r of them relevant, below a images of which b are relevant, adds

        Σ j=1..n (r/n) · (b + 1 + (j−1)s) / (a + j)  =  r · (s + (b + 1 − (a+1)s) · (H(a+n) − H(a)) / n)

    to the sum of precisions, where s = (r−1)/(n−1) and H is the harmonic number.
    """
    n, r, a, b = ranking.size, ranking.relevant, ranking.above, ranking.relevant_above
    # Where n = 1 any s gives the same value; 1 makes a perfect ranking score exactly 1.
    s = np.divide(r - 1, n - 1, out=np.ones(len(n)), where=n > 1)
    precisions = r * (s + (b + 1 - (a + 1) * s) * _harmonic_span(a, a + n, ranking.images) / n)
    return np.bincount(ranking.word, precisions) / ranking.true_counts


def precision_and_recall_at(ranking: Ranking) -> dict[int, tuple[NDArray[np.float64], NDArray[np.float64]]]:
    """For each cutoff n, each word's relevant images among its top n: over n, and over all relevant."""
    curve = {}
    for n in CUTOFFS:
        if n <= ranking.images:
            share_inside = np.clip((n - ranking.above) / ranking.size, 0, 1)
            found = np.bincount(ranking.word, ranking.relevant * share_inside)
            curve[n] = (found / n, found / ranking.true_counts)
    return curve


def _harmonic_span(low: Indices, high: Indices, largest: int) -> NDArray[np.float64]:
    """H(high) − H(low). The running sum's rounding errors are summed too, since AP multiplies them by low."""
    terms = np.concatenate([[0], 1 / np.arange(1, largest + 1)])
    sums = np.cumsum(terms)
    errors = np.cumsum(terms - np.diff(sums, prepend=0))
    return (sums[high] - sums[low]) + (errors[high] - errors[low])
