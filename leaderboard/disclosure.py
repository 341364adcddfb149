"""The one place that decides which of an evaluation's figures may leave the server.

Per-word figures locate hidden labels, and so would many digits of an aggregate. For hidden truth, only the
board's metrics get out, rounded, and tables are ordered by those rounded values.
"""

import io
from dataclasses import dataclass
from typing import Any

import numpy as np

from .models import Evaluation

HIDDEN_DECIMALS = 3


@dataclass(frozen=True)
class Detail:
    units: dict[str, np.ndarray]
    retrieval: list[dict[str, Any]] | None


def released_metrics(evaluation: Evaluation) -> dict[str, float | None]:
    metrics = evaluation.exact_metrics
    if not evaluation.truth.hidden:
        return metrics
    return {key: None if value is None else round(value, HIDDEN_DECIMALS) for key, value in metrics.items()}


def released_detail(evaluation: Evaluation) -> Detail | None:
    """What lies beneath the metrics, where the truth is public."""
    return None if evaluation.truth.hidden else Detail(_units(evaluation), evaluation.retrieval)


def _units(evaluation: Evaluation) -> dict[str, np.ndarray]:
    return dict(np.load(io.BytesIO(evaluation.units)))
