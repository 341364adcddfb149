"""An entry as a table shows it. Every page, export, chart and endpoint shows rows, not entries."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.urls import reverse

from leaderboard.core.disclosure import HIDDEN_DECIMALS, released_metrics
from leaderboard.core.projection import public_entries
from leaderboard.models import Entry, Evaluation, Part, Reference
from leaderboard.models.entries import SETUP, EntryQuerySet, cited_keys
from leaderboard.services.literature.figures import decimals_in
from scoring.protocols import Metric, Protocol

from .snapshot import PRESENT, Snapshot

# The fields that say how a method was set up, with their headings.
SETUP_HEADINGS = dict(zip(SETUP, ("Features or backbone", "Input size", "Pre-training"), strict=True))
# What a row takes over from its public entry unchanged, and what else it needs of it.
COPIED = (
    *("id", "method", "origin", "anonymous", "authors", "code_url", "description", "note"),
    *("outside_data", "year", "attempts", "short", *SETUP),
)
NEEDED = ("board_id", "edition_id", "state", "part", "main_figure", "figures", "printed")


@dataclass(frozen=True)
class Cell:
    metric: Metric
    value: float | None
    """A count or a share, even where `text` is a percentage."""
    text: str
    derived: bool = False
    best: bool = False

    @property
    def decimals(self) -> int:
        return decimals_in(self.text)


@dataclass(frozen=True, kw_only=True)
class Row:
    id: int
    method: str
    origin: str
    cells: list[Cell]
    rank: int | None = None
    """Its place among its rivals by the main metric. None if unlisted, short or without that figure."""
    waiting: bool = False
    anonymous: bool = False
    authors: str = ""
    refs: Sequence[Reference] = ()
    srcs: Sequence[Reference] = ()
    code_url: str = ""
    description: str = ""
    note: str = ""
    outside_data: bool | None = None
    features: str = ""
    input_size: str = ""
    pretraining: str = ""
    year: int | None = None
    edition: str = ""
    part: str = ""
    """Which test images its figures come from. Empty where it has no figures yet."""
    attempts: int | None = None
    short: bool = False

    @property
    def url(self) -> str:
        return reverse("entry", args=[self.id])

    @property
    def metrics(self) -> dict[str, float | None]:
        return {cell.metric.key: cell.value for cell in self.cells}

    @property
    def setup(self) -> dict[str, str]:
        """What is known of its set-up, by heading."""
        return {heading: text for name, heading in SETUP_HEADINGS.items() if (text := getattr(self, name))}

    def cell(self, key: str) -> Cell:
        return next(cell for cell in self.cells if cell.metric.key == key)


def result_cells(protocol: Protocol, evaluation: Evaluation) -> list[Cell]:
    """The figures of a result, whether or not it has an entry."""
    figures, hidden = released_metrics(evaluation), evaluation.truth.hidden
    return [Cell(m, figures.get(m.key), _text(m, figures.get(m.key), hidden)) for m in protocol.metrics]


def rows_for(
    entries: Iterable[Any],
    protocol: Protocol,
    best: Mapping[str, float | None] | None = None,
    snapshot: Snapshot = PRESENT,
    rivals: EntryQuerySet | None = None,
) -> list[Row]:
    """Rows for entries of one protocol, or for a snapshot's records, in a constant number of queries.

    Each is ranked among the `rivals` on its board, which are by default all the entries there.
    """
    entries = public_entries(entries, *COPIED, *NEEDED)
    references = snapshot.references(cited_keys(entries))
    ranks = _ranks(entries, snapshot.entries() if rivals is None else rivals)
    editions = snapshot.editions()
    hidden_then = _hidden(editions)
    hidden_now = _hidden(PRESENT.editions()) if snapshot.moment else hidden_then

    def cited(keys: str) -> list[Reference]:
        return list(dict.fromkeys(references[key] for key in keys.split() if key in references))

    def cell(entry: Any, metric: Metric) -> Cell:
        value, printed = entry.figures.get(metric.key), entry.printed.get(metric.key)
        if value is None:
            return Cell(metric, None, metric.format(None))
        derived = entry.origin == Entry.Origin.REPORTED and not printed
        if derived:
            text = _derived_text(metric, value, entry.printed)
        else:
            text = printed or _text(metric, value, entry.edition_id in hidden_then)
        is_best = _is_best(entry, value, best[metric.key] if best else None)
        # Once truth is hidden, a table from its public days gives no more digits than it printed.
        released = round(value, HIDDEN_DECIMALS) if entry.edition_id in hidden_now else value
        return Cell(metric, released, text, derived, is_best)

    return [
        Row(
            **{name: getattr(entry, name) for name in COPIED},
            rank=ranks.get(entry.id),
            # Papers report on the whole test set, as did all rows before there were parts.
            part=entry.part or (Part.WHOLE if entry.figures else ""),
            waiting=entry.state == Entry.State.WAITING,
            refs=cited(entry.ref),
            srcs=cited(entry.src),
            edition=editions[entry.edition_id].name if entry.edition_id in editions else "",
            cells=[cell(entry, metric) for metric in protocol.metrics],
        )
        for entry in entries
    ]


def rows_by_id(entries: Iterable[Entry]) -> dict[int, Row]:
    """Rows for entries of any boards."""
    by_protocol = defaultdict(list)
    for entry in entries:
        by_protocol[entry.board.protocol_key].append(entry)
    return {row.id: row for alike in by_protocol.values() for row in rows_for(alike, alike[0].board.protocol)}


def references_of(rows: Iterable[Row]) -> list[Reference]:
    """In the order in which the rows first cite them, which is how a page numbers them."""
    return list(dict.fromkeys(reference for row in rows for reference in [*row.refs, *row.srcs]))


def _ranks(entries: Sequence[Any], rivals: EntryQuerySet) -> dict[int, int]:
    """The rank of each rival on the boards of these, down to the lowest of them."""
    if not (figures := [entry.main_figure for entry in entries if entry.main_figure is not None]):
        return {}
    boards = {entry.board_id for entry in entries}
    ranked = rivals.ranked().filter(board__in=boards, main_figure__gte=min(figures))
    ranks, counted = {}, Counter[int]()
    for board, pk in ranked.values_list("board", "id"):
        ranks[pk] = counted[board] = counted[board] + 1
    return ranks


def _hidden(editions: Mapping[int, Any]) -> set[int]:
    return {pk for pk, edition in editions.items() if edition.truth and edition.truth.hidden}


def _is_best(entry: Any, value: float, best: float | None) -> bool:
    is_rival = entry.state == Entry.State.LISTED and not entry.short
    # The database parses JSON numbers with its own rounding.
    return is_rival and best is not None and math.isclose(value, best, rel_tol=1e-14)


def _text(metric: Metric, value: float | None, hidden: bool) -> str:
    # A fourth digit would be a made-up zero.
    if hidden and value is not None and metric.decimals > HIDDEN_DECIMALS:
        return f"{value:.{HIDDEN_DECIMALS}f}"
    return metric.format(value)


def _derived_text(metric: Metric, value: float, printed: Mapping[str, str]) -> str:
    """It is no more precise than the figures that it comes from, but shows at least whole percents."""
    decimals = min(decimals_in(printed.get(key, "")) for key in metric.derived_from)
    return f"{value * metric.scale:.{max(decimals, 0 if metric.percent else 2)}f}"
