"""The seeded bootstrap and the seeded randomisation test, over sampling units: words or images.

Units that add the same to every sum are interchangeable, so only the number drawn of each kind is
simulated. That is the same distribution as drawing them one by one, and 35,817 images are a few dozen kinds.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..benchmarks.model import Indices
from .family import Family, Floats

RESAMPLES = 2_000
RANDOMISATIONS = 9_999
SEED = 0
BATCH_CELLS = 1 << 17
# Drawing a kind's count costs about as much as drawing this many units one by one.
UNITS_PER_KIND = 16
# Sums in another order round differently; that must not decide whether two differences are equal.
TOLERANCE = 1e-12


def percentile_intervals(family: Family, level: float) -> dict[str, tuple[float, float]]:
    """For each metric that has a value, the range of its resamples but for a share `level` of them."""
    found = {}
    for key, values in family.from_sums(*_simulate(family.terms, RESAMPLES, _resample)).items():
        if len(defined := values[~np.isnan(values)]):
            low, high = np.quantile(defined, [level / 2, 1 - level / 2], method="nearest").tolist()
            found[key] = (low, high)
    return found


def swap_p_values(a: Family, b: Family) -> dict[str, float]:
    """For each metric, how often swapping a random half of the units leaves at least the real gap."""
    # A fixed order, so that A against B draws the same swaps as B against A.
    a, b = sorted((a, b), key=lambda family: family.terms.tobytes())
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
    drawn = (draw(random, counts, size).astype(np.float64, order="C") for size in sizes)
    # Not `@`: on a busy machine, BLAS's threads make many small products a hundred times slower.
    return np.hstack([np.einsum("sk,rk->sr", kinds, batch) for batch in drawn])


def _kinds(terms: Floats) -> tuple[Floats, Indices]:
    """The distinct units and how many there are of each; or, if few are alike, every unit on its own."""
    ordered = terms.take(np.lexsort(terms), axis=1)
    firsts = np.flatnonzero(np.diff(ordered, prepend=np.nan).any(axis=0))
    if len(firsts) * UNITS_PER_KIND > terms.shape[1]:
        return ordered, np.ones(terms.shape[1], np.intp)
    return ordered.take(firsts, axis=1), np.diff(firsts, append=terms.shape[1])
