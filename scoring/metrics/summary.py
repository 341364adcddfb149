"""From a protocol's key to the code that computes its metrics."""

import math
from typing import SupportsFloat

from ..protocols import ANNOTATION, CATEGORIZATION, PROTOCOLS, Metric
from . import annotation, categorization
from .family import Units

MEASURE = {ANNOTATION.key: annotation.measure, CATEGORIZATION.key: categorization.measure}
FAMILIES = {ANNOTATION.key: annotation.families, CATEGORIZATION.key: categorization.families}


def summarise(protocol: str, units: Units) -> dict[str, float | None]:
    """Every metric of the protocol, in its declared order; None where it is undefined."""
    values = {key: value for family in FAMILIES[protocol](units) for key, value in family.values().items()}
    return {
        metric.key: None
        if math.isnan(values.get(metric.key, math.nan))
        else plain(metric, values[metric.key])
        for metric in PROTOCOLS[protocol].metrics
    }


def plain(metric: Metric, value: SupportsFloat) -> float:
    return round(float(value)) if metric.is_count else float(value)
