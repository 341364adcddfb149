"""Finding out whether a board has a reported result already."""

from collections import defaultdict
from decimal import Decimal
from typing import Any

from django.db.models import QuerySet

from leaderboard.models import Entry
from leaderboard.models.entries import SETUP
from scoring.protocols import PROTOCOLS

# A paper may print these or not, and the result is the same.
DERIVED_FROM = {m.key: {*m.derived_from} for p in PROTOCOLS.values() for m in p.metrics if m.derived_from}


class KnownResults:
    """Two rows state one result if board, method and figures agree, and their set-ups do not differ."""

    def __init__(self, rows: QuerySet[Any]) -> None:
        """`rows` are entries, or records of their history."""
        self._by_method: dict[tuple[int, str], list[tuple[object, Any]]] = defaultdict(list)
        reported = rows.filter(origin=Entry.Origin.REPORTED)
        for row in reported.values_list("board_id", "method", "printed", *SETUP, named=True):
            self.add(row)

    def add(self, row: Any) -> None:
        self._namesakes(row).append((_figures(row), row))

    def has_method(self, entry: Entry) -> bool:
        return bool(self._namesakes(entry))

    def __contains__(self, entry: Entry) -> bool:
        stated = _figures(entry)
        return any(figures == stated and _setups_agree(entry, row) for figures, row in self._namesakes(entry))

    def _namesakes(self, row: Any) -> list[tuple[object, Any]]:
        return self._by_method[row.board_id, row.method.casefold()]


def _figures(row: Any) -> dict[str, Decimal]:
    return {
        key: Decimal(text)
        for key, text in row.printed.items()
        if not (key in DERIVED_FROM and DERIVED_FROM[key] <= row.printed.keys())
    }


def _setups_agree(one: Any, other: Any) -> bool:
    pairs = ((getattr(one, name).casefold(), getattr(other, name).casefold()) for name in SETUP)
    return all(a == b for a, b in pairs if a and b)
