"""Ranked retrieval for each word. With ties, a figure is its mean over every order of the tied images."""

from functools import lru_cache

import numpy as np

from ..benchmarks.model import Indices
from .family import Floats
from .ranking import Ranking
from .selection import add_up

CUTOFFS = (1, 5, 10, 20, 50, 100)


def average_precision(ranking: Ranking) -> Floats:
    """Each word's AP: the mean precision at the ranks of its relevant images, without interpolation."""
    groups = ranking.size, ranking.relevant, ranking.above, ranking.relevant_above
    sums = add_up(ranking.word, sum_of_precisions(*groups, ranking.images), len(ranking.true_counts))
    return sums / ranking.true_counts


def sum_of_precisions(n: Indices, r: Indices, a: Indices, b: Indices, images: int) -> Floats:
    """What n tied images, r of them relevant, add below a images of which b are relevant:

        Σ j=1..n (r/n) · (b + 1 + (j−1)s) / (a + j)  =  r · (s + (b + 1 − (a+1)s) · (H(a+n) − H(a)) / n)

    where s = (r−1)/(n−1) and H is the harmonic number. An untied image adds r · (b+1)/(a+1).
    """
    sums = r * (b + 1) / (a + 1)
    if len(tied := np.flatnonzero(n > 1)):
        n, r, a, b = n[tied], r[tied], a[tied], b[tied]
        harmonic, errors = _harmonic_numbers(images)
        span = (harmonic[a + n] - harmonic[a]) + (errors[a + n] - errors[a])
        s = (r - 1) / (n - 1)
        sums[tied] = r * (s + (b + 1 - (a + 1) * s) * span / n)
    return sums


def precision_and_recall_at(ranking: Ranking) -> dict[int, tuple[Floats, Floats]]:
    """For each cutoff n, each word's relevant images among its top n: over n, and over all relevant."""
    curve = {}
    for n in CUTOFFS:
        if n <= ranking.images:
            share_inside = np.clip((n - ranking.above) / ranking.size, 0, 1)
            found = add_up(ranking.word, ranking.relevant * share_inside, len(ranking.true_counts))
            curve[n] = (found / n, found / ranking.true_counts)
    return curve


@lru_cache(maxsize=4)
def _harmonic_numbers(largest: int) -> tuple[Floats, Floats]:
    """H(0) to H(largest), and their rounding errors, which AP would multiply by the rank."""
    terms = np.concatenate([[0], 1 / np.arange(1, largest + 1)])
    sums = np.cumsum(terms)
    return sums, np.cumsum(terms - np.diff(sums, prepend=0))
