"""An entry as the public may see it. Every page, export, chart, feed and endpoint shows rows, not entries."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from django.db.models import QuerySet
from django.urls import reverse

from leaderboard.core.disclosure import HIDDEN_DECIMALS, released_metrics
from leaderboard.models import Edition, Entry, Evaluation, Reference
from leaderboard.services.references import by_key
from scoring.protocols import Metric, Protocol

# All that `rows_for` reads of an entry.
FIELDS = (
    *("id", "method", "origin", "state", "anonymous", "authors", "ref", "src", "code_url", "description"),
    *("note", "outside_data", "year", "edition_id", "attempts", "short", "figures", "printed"),
)


@dataclass(frozen=True)
class Cell:
    metric: Metric
    value: float | None
    text: str
    derived: bool = False
    best: bool = False

    @property
    def decimals(self) -> int:
        return len(self.text.partition(".")[2])


@dataclass(frozen=True)
class Row:
    id: int
    method: str
    origin: str
    waiting: bool
    anonymous: bool
    authors: str
    refs: list[Reference]
    srcs: list[Reference]
    code_url: str
    description: str
    note: str
    outside_data: bool | None
    year: int | None
    edition: str
    attempts: int | None
    short: bool
    cells: list[Cell]

    @property
    def url(self) -> str:
        return reverse("entry", args=[self.id])

    @property
    def metrics(self) -> dict[str, float | None]:
        return {cell.metric.key: cell.value for cell in self.cells}


def metric_groups(protocol: Protocol) -> list[tuple[str, list[Metric]]]:
    return [
        (group, list(metrics)) for group, metrics in groupby(protocol.metrics, lambda metric: metric.group)
    ]


def _scored_text(metric: Metric, value: float | None, hidden: bool) -> str:
    # A fourth digit would be a made-up zero.
    if hidden and value is not None and metric.decimals > HIDDEN_DECIMALS:
        return f"{value:.{HIDDEN_DECIMALS}f}"
    return metric.format(value)


def result_cells(protocol: Protocol, evaluation: Evaluation) -> list[Cell]:
    """The figures of a result, whether or not it has an entry."""
    figures, hidden = released_metrics(evaluation), evaluation.truth.hidden
    return [
        Cell(m, figures.get(m.key), _scored_text(m, figures.get(m.key), hidden)) for m in protocol.metrics
    ]


def _cell(entry: Any, metric: Metric, hidden: bool, best: float | None) -> Cell:
    value = entry.figures.get(metric.key)
    derived = entry.origin == Entry.Origin.REPORTED and value is not None and metric.derive is not None
    if derived:
        # It is no more precise than the figures that it comes from.
        sources = (entry.printed.get(key, "") for key in ("precision", "recall"))
        decimals = max(2, min(len(text.partition(".")[2]) for text in sources))
        text = f"{value:.{decimals}f}"
    else:
        text = entry.printed.get(metric.key) or _scored_text(metric, value, hidden)
    # The database parses JSON numbers with its own rounding.
    is_best = value is not None and best is not None and math.isclose(value, best, rel_tol=1e-14)
    return Cell(metric, value, text, derived, is_best)


def rows_for(
    entries: Iterable[Any], protocol: Protocol, best: Mapping[str, float | None] | None = None
) -> list[Row]:
    """Rows for present or past entries of one protocol, in a constant number of queries."""
    # Plain tuples take a fraction of the time that models take to build.
    entries = list(entries.values_list(*FIELDS, named=True) if isinstance(entries, QuerySet) else entries)
    references = by_key(key for entry in entries for key in f"{entry.ref} {entry.src}".split())
    editions = Edition.objects.with_truth().in_bulk()

    def cited(keys: str) -> list[Reference]:
        return list(dict.fromkeys(references[key] for key in keys.split() if key in references))

    def row(entry: Any) -> Row:
        edition, named = editions.get(entry.edition_id), not entry.anonymous
        hidden = bool(edition and edition.current.hidden)
        return Row(
            id=entry.id,
            method=entry.method,
            origin=entry.origin,
            waiting=entry.state == Entry.State.WAITING,
            anonymous=entry.anonymous,
            authors=entry.authors if named else "",
            refs=cited(entry.ref) if named else [],
            srcs=cited(entry.src) if named else [],
            code_url=entry.code_url if named else "",
            description=entry.description,
            note=entry.note,
            outside_data=entry.outside_data,
            year=entry.year,
            edition=edition.name if edition else "",
            attempts=entry.attempts,
            short=entry.short,
            cells=[_cell(entry, metric, hidden, (best or {}).get(metric.key)) for metric in protocol.metrics],
        )

    return [row(entry) for entry in entries]


def rows_by_id(entries: Iterable[Entry]) -> dict[int, Row]:
    """Rows for entries of any boards."""
    entries = list(entries)
    rows: list[Row] = []
    for protocol in {entry.board.protocol for entry in entries}:
        rows += rows_for((entry for entry in entries if entry.board.protocol == protocol), protocol)
    return {row.id: row for row in rows}


def references_of(rows: Iterable[Row]) -> list[Reference]:
    """In the order in which the rows first cite them, which is how a page numbers them."""
    return list(dict.fromkeys(reference for row in rows for reference in [*row.refs, *row.srcs]))
