"""Which columns a set of rows needs, and how their headings are grouped."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from scoring.protocols import Metric, Protocol

from .rows import SETUP_HEADINGS, Row


def filled_metrics(protocol: Protocol, rows: Sequence[Row]) -> list[Metric]:
    """The metrics that some row fills, in the protocol's order. The main one is always among them."""
    return [
        metric
        for place, metric in enumerate(protocol.metrics)
        if metric.key == protocol.main_metric or any(row.cells[place].value is not None for row in rows)
    ]


def filled_setup(rows: Sequence[Row]) -> dict[str, str]:
    """The set-up fields that some row fills, with their headings."""
    return {
        name: heading for name, heading in SETUP_HEADINGS.items() if any(getattr(row, name) for row in rows)
    }


def group_metrics(metrics: Iterable[Metric]) -> list[tuple[str, list[Metric]]]:
    """Neighbours of one group, under its heading."""
    return [(group, list(alike)) for group, alike in groupby(metrics, lambda metric: metric.group)]


def derivation(protocol: Protocol, rows: Iterable[Any]) -> str:
    """What the derived figures of rows, or of a sheet's lines, come from: “P and R”, or empty."""
    derived = {cell.metric.key for row in rows for cell in row.cells if cell.derived}
    sources = (metric.derived_from for metric in protocol.metrics if metric.key in derived)
    pairs = (" and ".join(protocol.metric(key).heading for key in keys) for keys in sources)
    return ", or ".join(dict.fromkeys(pairs))
