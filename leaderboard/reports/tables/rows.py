"""An entry as a table shows it. Every page, export, chart and endpoint shows rows, not entries."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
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
# What a row needs of its public entry.
NEEDED = (
    *("origin", "authors", "ref", "src", "code_url", "description", "note", "outside_data", "year", *SETUP),
    *("attempts", "short", "board_id", "edition_id", "state", "part", "main_figure", "figures", "printed"),
)


# Cells and rows never change, but a frozen dataclass takes several times as long to make.
@dataclass(slots=True)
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


@dataclass(kw_only=True)
class Row:
    id: int
    method: str
    origin: str
    cells: list[Cell]
    """One for each of its protocol's metrics, in their order."""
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
        return _entry_address().format(self.id)

    @property
    def metrics(self) -> dict[str, float | None]:
        return {cell.metric.key: cell.value for cell in self.cells}

    @property
    def setup(self) -> dict[str, str]:
        """What is known of its set-up, by heading."""
        return {heading: text for name, heading in SETUP_HEADINGS.items() if (text := getattr(self, name))}

    def cell(self, key: str) -> Cell:
        return next(cell for cell in self.cells if cell.metric.key == key)


@cache
def _entry_address() -> str:
    """With braces for the id. Reversing it for each row would slow a long export down."""
    return "{}".join(reverse("entry", args=[0]).rsplit("0", 1))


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
    entries = public_entries(entries, *NEEDED)
    references = snapshot.references(cited_keys(entries))
    ranks = _ranks(entries, snapshot.entries() if rivals is None else rivals)
    editions = snapshot.editions()
    hidden_then = _hidden(editions)
    hidden_now = _hidden(PRESENT.editions()) if snapshot.moment else hidden_then

    @cache
    def cited(keys: str) -> list[Reference]:
        return list(dict.fromkeys(references[key] for key in keys.split() if key in references))

    return [
        Row(
            id=entry.id,
            method=entry.method,
            origin=entry.origin,
            cells=_cells(
                entry, protocol, best, entry.edition_id in hidden_then, entry.edition_id in hidden_now
            ),
            rank=ranks.get(entry.id),
            waiting=entry.state == Entry.State.WAITING,
            anonymous=entry.anonymous,
            authors=entry.authors,
            refs=cited(entry.ref),
            srcs=cited(entry.src),
            code_url=entry.code_url,
            description=entry.description,
            note=entry.note,
            outside_data=entry.outside_data,
            features=entry.features,
            input_size=entry.input_size,
            pretraining=entry.pretraining,
            year=entry.year,
            edition=editions[entry.edition_id].name if entry.edition_id in editions else "",
            # Papers report on the whole test set, as did all rows before there were parts.
            part=entry.part or (Part.WHOLE if entry.figures else ""),
            attempts=entry.attempts,
            short=entry.short,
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
    return list({paper.key: paper for row in rows for paper in [*row.refs, *row.srcs]}.values())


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


def _cells(
    entry: Any, protocol: Protocol, best: Mapping[str, float | None] | None, was_hidden: bool, is_hidden: bool
) -> list[Cell]:
    figures, printed, is_reported = entry.figures, entry.printed, entry.origin == Entry.Origin.REPORTED
    to_match = best if best and entry.state == Entry.State.LISTED and not entry.short else None
    cells = []
    for metric in protocol.metrics:
        if (value := figures.get(metric.key)) is None:
            cells.append(Cell(metric, None, metric.format(None)))
            continue
        text = printed.get(metric.key)
        if derived := is_reported and not text:
            text = _derived_text(metric, value, printed)
        is_best = to_match is not None and _is_best(value, to_match[metric.key])
        # Once truth is hidden, a table from its public days gives no more digits than it printed.
        released = round(value, HIDDEN_DECIMALS) if is_hidden else value
        cells.append(Cell(metric, released, text or _text(metric, value, was_hidden), derived, is_best))
    return cells


def _is_best(value: float, best: float | None) -> bool:
    # The database parses JSON numbers with its own rounding.
    return best is not None and math.isclose(value, best, rel_tol=1e-14)


def _text(metric: Metric, value: float | None, hidden: bool) -> str:
    # A fourth digit would be a made-up zero.
    if hidden and value is not None and metric.decimals > HIDDEN_DECIMALS:
        return f"{value:.{HIDDEN_DECIMALS}f}"
    return metric.format(value)


def _derived_text(metric: Metric, value: float, printed: Mapping[str, str]) -> str:
    """It is no more precise than the figures that it comes from, but shows at least whole percents."""
    decimals = min(decimals_in(printed.get(key, "")) for key in metric.derived_from)
    return f"{value * metric.scale:.{max(decimals, 0 if metric.percent else 2)}f}"
