"""Intervals and paired tests, from the statistics that a result stores as its `units`."""

from dataclasses import dataclass

import numpy as np

from .metrics.family import Statistics
from .metrics.resampling import percentile_intervals, swap_p_values
from .protocols import protocol_named

LEVEL = 0.05


@dataclass(frozen=True)
class Difference:
    difference: float
    """The first result's figure minus the second's."""
    p_value: float
    """Two-sided."""

    @property
    def significant(self) -> bool:
        return self.p_value < LEVEL


def intervals(protocol_key: str, units: Statistics) -> dict[str, tuple[float, float] | None]:
    """A seeded 95% percentile interval for each metric that has a value, from resampling words or images."""
    protocol = protocol_named(protocol_key)
    found: dict[str, tuple[float, float] | None] = {metric.key: None for metric in protocol.metrics}
    for family in protocol.families(units):
        for key, (low, high) in percentile_intervals(family, LEVEL).items():
            # An interval made from influences can reach past what a share can be.
            is_count = protocol.metric(key).is_count
            found[key] = (round(low), round(high)) if is_count else (max(low, 0.0), min(high, 1.0))
    return found


def paired_test(protocol_key: str, units_a: Statistics, units_b: Statistics) -> dict[str, Difference | None]:
    """Tests each metric by swapping the two results' figures for a random half of the words or images.

    Both must be scored on the same truth. A metric that either result lacks gives None.
    """
    protocol = protocol_named(protocol_key)
    if not np.array_equal(units_a[protocol.truth_statistic], units_b[protocol.truth_statistic]):
        raise ValueError("Only results scored on the same benchmark can be compared.")
    p_values: dict[str, float] = {}
    # Word lists lack the last families, such as that of the retrieval metrics.
    for pair in zip(protocol.families(units_a), protocol.families(units_b), strict=False):
        p_values |= swap_p_values(*pair)
    metrics_b = protocol.summarise(units_b)
    return {
        key: None if a is None or (b := metrics_b[key]) is None else Difference(a - b, p_values[key])
        for key, a in protocol.summarise(units_a).items()
    }
