"""The record of changes to what the tables show."""

from typing import Any

from simple_history.models import HistoricalRecords


def recorded_history(**options: Any) -> HistoricalRecords:
    """A model's `history`: a copy of its row for every change."""
    return HistoricalRecords(**options)
