"""Which charts a board has, and the points on each. Nothing here needs Matplotlib."""

from collections.abc import Callable
from dataclasses import dataclass

from leaderboard.reports.table_query import TableQuery
from scoring.protocols import Protocol

MOST_LABELS = 30
# Points closer than this share of the plot cover each other, so one stands for all.
GRAIN = 1 / 70


@dataclass(frozen=True)
class Point:
    x: float
    y: float
    origin: str
    label: str


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    caption: str
    x_title: str
    y_title: str
    points: Callable[[TableQuery], tuple[Point, ...]]
    """In the order in which they get a label, while there is room."""


def _best_of_each_year(query: TableQuery) -> tuple[Point, ...]:
    best: dict[float, tuple[float, float, str, str]] = {}
    for point in query.points("year", query.board.protocol.main_metric):
        best.setdefault(point[0], point)
    return tuple(Point(*point) for point in best.values())


def _precision_and_recall(query: TableQuery) -> tuple[Point, ...]:
    ranked = query.points("recall", "precision")
    named, rest = [Point(*point) for point in ranked[:MOST_LABELS]], ranked[MOST_LABELS:]
    if not rest:
        return tuple(named)
    xs, ys, *_ = zip(*rest, strict=True)
    width, height = (max(max(values) - min(values), 0.01) * GRAIN for values in (xs, ys))
    apart = {(x // width, y // height, origin): (x, y, origin) for x, y, origin, _ in rest}
    return (*named, *(Point(*point, label="") for point in apart.values()))


def charts_of(protocol: Protocol) -> dict[str, Chart]:
    metric = protocol.metric(protocol.main_metric)
    y_title = metric.heading if metric.derive else f"{metric.group}, {metric.heading}"
    caption = "The best entry of each year, by its paper's year or else its upload's. The line is the record."
    charts = [Chart("by-year", "Best result by year", caption, "Year", y_title, _best_of_each_year)]
    if protocol.main_metric == "f1":
        caption = "Entries on one curve have the same F1. The best are named, as far as there is room."
        charts.append(Chart("precision-recall", "P against R", caption, "R", "P", _precision_and_recall))
    return {chart.name: chart for chart in charts}
