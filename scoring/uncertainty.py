"""Seeded bootstrap intervals and paired randomisation tests, computed from a result's `units` alone.

Units that add the same to every sum are interchangeable, so only the number drawn of each kind is
simulated. That is the same distribution as drawing them one by one, and 35,817 images are a few dozen kinds.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .benchmarks.model import Indices
from .metrics.family import Family, Floats, Units
from .metrics.summary import FAMILIES, plain, summarise
from .protocols import PROTOCOLS

LEVEL = 0.05
RESAMPLES = 2_000
RANDOMISATIONS = 9_999
SEED = 0
BATCH_CELLS = 1 << 17
# Drawing a kind's count costs about as much as drawing this many units one by one.
UNITS_PER_KIND = 16
# Sums in another order round differently; that must not decide whether two differences are equal.
TOLERANCE = 1e-12


@dataclass(frozen=True)
class Difference:
    difference: float
    """The first result's figure minus the second's."""
    p_value: float
    """Two-sided."""

    @property
    def significant(self) -> bool:
        return self.p_value < LEVEL


def intervals(protocol_key: str, units: Units) -> dict[str, tuple[float, float] | None]:
    """A 95% percentile interval for each metric that has a value, from resampling words or images."""
    protocol = PROTOCOLS[protocol_key]
    found: dict[str, tuple[float, float] | None] = {metric.key: None for metric in protocol.metrics}
    for family in FAMILIES[protocol_key](units):
        for key, values in family.from_sums(*_simulate(family.terms, RESAMPLES, _resample)).items():
            if len(defined := values[~np.isnan(values)]):
                low, high = np.quantile(defined, [LEVEL / 2, 1 - LEVEL / 2], method="nearest")
                found[key] = (plain(protocol.metric(key), low), plain(protocol.metric(key), high))
    return found


def paired_test(protocol_key: str, units_a: Units, units_b: Units) -> dict[str, Difference | None]:
    """Tests each metric by swapping the two results' figures for a random half of the words or images.

    Both must be scored on the same truth. A metric that either result lacks gives None.
    """
    truth = "wH" if "wH" in units_a else "words"
    if not np.array_equal(units_a[truth], units_b[truth]):
        raise ValueError("Only results scored on the same benchmark can be compared.")
    p_values: dict[str, float] = {}
    # Word lists lack the last family, that of the retrieval metrics.
    for pair in zip(FAMILIES[protocol_key](units_a), FAMILIES[protocol_key](units_b), strict=False):
        # A fixed order, so that A against B draws the same swaps as B against A.
        p_values |= _p_values(*sorted(pair, key=lambda family: family.terms.tobytes()))
    metrics_b = summarise(protocol_key, units_b)
    return {
        key: None if a is None or (b := metrics_b[key]) is None else Difference(a - b, p_values[key])
        for key, a in summarise(protocol_key, units_a).items()
    }


def _p_values(a: Family, b: Family) -> dict[str, float]:
    moved = _simulate(b.terms - a.terms, RANDOMISATIONS, _swap)
    mixed_a = a.from_sums(*(a.terms.sum(axis=1, keepdims=True) + moved))
    mixed_b = b.from_sums(*(b.terms.sum(axis=1, keepdims=True) - moved))
    observed_a, observed_b = a.values(), b.values()
    p_values = {}
    for key in observed_a:
        gaps = np.abs(mixed_a[key] - mixed_b[key])
        as_large = gaps >= abs(observed_a[key] - observed_b[key]) - TOLERANCE
        p_values[key] = float((as_large.sum() + 1) / ((~np.isnan(gaps)).sum() + 1))
    return p_values


def _resample(random: np.random.Generator, counts: Indices, rounds: int) -> NDArray[Any]:
    units = counts.sum()
    if len(counts) < units:
        return random.multinomial(units, counts / units, rounds)
    drawn = random.integers(units, size=(rounds, units)) + units * np.arange(rounds)[:, None]
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)


def _swap(random: np.random.Generator, counts: Indices, rounds: int) -> NDArray[Any]:
    if len(counts) == counts.sum():
        return random.integers(2, size=(rounds, len(counts)), dtype=bool)
    # Kind by kind, since NumPy keeps its sampler's set-up while the parameters stay the same.
    return random.binomial(counts[:, None], 0.5, (len(counts), rounds)).T


def _simulate(
    terms: Floats, rounds: int, draw: Callable[[np.random.Generator, Indices, int], NDArray[Any]]
) -> Floats:
    """Sums × rounds, where `draw` says how many units of each kind a round takes."""
    kinds, counts = _kinds(terms)
    random = np.random.default_rng(SEED)
    batch = max(1, BATCH_CELLS // len(counts))
    sizes = [min(batch, rounds - done) for done in range(0, rounds, batch)]
    return np.hstack([kinds @ draw(random, counts, size).T.astype(np.float64) for size in sizes])


def _kinds(terms: Floats) -> tuple[Floats, Indices]:
    """The distinct units and how many there are of each; or, if few are alike, every unit on its own."""
    ordered = terms[:, np.lexsort(terms)]
    firsts = np.flatnonzero(np.diff(ordered, prepend=np.nan).any(axis=0))
    if len(firsts) * UNITS_PER_KIND > terms.shape[1]:
        return ordered, np.ones(terms.shape[1], np.intp)
    return ordered[:, firsts], np.diff(firsts, append=terms.shape[1])
