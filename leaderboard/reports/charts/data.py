"""Which charts a board has, and the points on each. Nothing here needs Matplotlib."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from leaderboard.reports.tables.query import TableQuery
from leaderboard.reports.tables.rows import Row
from leaderboard.reports.tables.selection import Id, PrivateRow, chosen_rows
from scoring.protocols import Protocol

MOST_LABELS = 30
# Points closer than this share of the plot cover each other, so one stands for all.
GRAIN = 1 / 70
OWN = "own"
YEAR = "year"

Mark = tuple[float, float, str, str]
"""The fields of a `Point`, which are quicker to make by the thousand."""


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    origin: str
    """An entry's origin, or `OWN` for the viewer's own result."""
    label: str


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    caption: str
    x: str
    y: str
    """A metric's key, as `x` is unless it is `YEAR`."""
    x_title: str
    y_title: str
    scale: int
    """What the axes multiply a share by."""
    select: Callable[[Sequence[Mark]], Iterable[Point]]
    """Chooses what to draw of the table's rows, which come with the best first."""

    def points(self, query: TableQuery, ids: Sequence[Id] = ()) -> tuple[Point, ...]:
        """The viewer's chosen results, then the chosen entries or else the whole view.

        They get their labels in this order, while there is room.
        """
        rows = chosen_rows([query], list(ids))[0] if ids else []
        own = self._marks(row for row in rows if isinstance(row, PrivateRow) and not row.short)
        if any(isinstance(it, int) for it in ids):
            listed = self._marks(sorted((row for row in rows if row.rank), key=lambda row: row.rank or 0))
        else:
            listed = query.points(self.x, self.y)
        return (*(Point(x, y, OWN, label) for x, y, _, label in own), *self.select(listed))

    def has_points(self, query: TableQuery) -> bool:
        """Papers on some boards print the main metric alone."""
        _, best = query.summary
        return all(best[key] is not None for key in (self.x, self.y) if key != YEAR)

    def _marks(self, rows: Iterable[Row]) -> list[Mark]:
        placed = ((row, row.metrics | {YEAR: row.year}) for row in rows)
        return [
            (x, y, row.origin, row.method)
            for row, values in placed
            if (x := values[self.x]) is not None and (y := values[self.y]) is not None
        ]


def _best_of_each_year(ranked: Sequence[Mark]) -> list[Point]:
    best: dict[float, Mark] = {}
    for mark in ranked:
        best.setdefault(mark[0], mark)
    return [Point(*mark) for mark in best.values()]


def _thinned(ranked: Sequence[Mark]) -> list[Point]:
    named, rest = [Point(*mark) for mark in ranked[:MOST_LABELS]], ranked[MOST_LABELS:]
    if not rest:
        return named
    xs, ys, *_ = zip(*rest, strict=True)
    width, height = (max(max(values) - min(values), 0.01) * GRAIN for values in (xs, ys))
    apart = {(x // width, y // height, origin): (x, y, origin) for x, y, origin, _ in rest}
    return [*named, *(Point(*mark, label="") for mark in apart.values())]


def charts_of(protocol: Protocol) -> dict[str, Chart]:
    main = protocol.main
    unit = " (%)" if main.percent else ""
    by_year = Chart(
        name="by-year",
        title="Best result by year",
        caption="Each year's best entry, by its paper's year or else its upload's. The line is the record.",
        x=YEAR,
        y=main.key,
        x_title="Year",
        y_title=main.name + unit,
        scale=main.scale,
        select=_best_of_each_year,
    )
    if not protocol.precision_recall:
        return {by_year.name: by_year}
    precision, recall = map(protocol.metric, protocol.precision_recall)
    scatter = Chart(
        name="precision-recall",
        title=f"{precision.name} against {recall.name}",
        caption="Entries on one curve have the same F1. The best are named, as far as there is room.",
        x=recall.key,
        y=precision.key,
        x_title=recall.name + unit,
        y_title=precision.name + unit,
        scale=precision.scale,
        select=_thinned,
    )
    return {chart.name: chart for chart in (by_year, scatter)}
