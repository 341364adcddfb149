"""Which charts a board has, and the points on each. Nothing here needs Matplotlib."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from scoring.protocols import Protocol

from ..tables.query import TableQuery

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


def _ranked(query: TableQuery) -> Iterable[tuple[str, str, int, float, dict[str, float]]]:
    # These fields are public even for an anonymous entry, and whole rows would take ten times as long.
    ranked = query.entries().exclude(lead=None).order_by("-lead", "id")
    return ranked.values_list("method", "origin", "year", "lead", "figures")


def _best_of_each_year(query: TableQuery) -> tuple[Point, ...]:
    best: dict[int, Point] = {}
    for method, origin, year, lead, _ in _ranked(query):
        if year not in best:
            best[year] = Point(year, lead, origin, method)
    return tuple(best.values())


def _precision_and_recall(query: TableQuery) -> tuple[Point, ...]:
    found = [
        (figures["recall"], figures["precision"], origin, method)
        for method, origin, _, _, figures in _ranked(query)
        if "recall" in figures and "precision" in figures
    ]
    if len(found) > MOST_LABELS:
        width, height = (
            max(max(axis) - min(axis), 0.01) * GRAIN for axis in list(zip(*found, strict=True))[:2]
        )
        firsts = {
            (x // width, y // height, kind): (x, y, kind) for x, y, kind, _ in reversed(found[MOST_LABELS:])
        }
        found[MOST_LABELS:] = [(*point, "") for point in firsts.values()]
    return tuple(Point(*point) for point in found)


def charts_of(protocol: Protocol) -> dict[str, Chart]:
    lead = protocol.metric(protocol.lead)
    y_title = lead.heading if lead.derive else f"{lead.group}, {lead.heading}"
    caption = "The best entry of each year, by its paper's year or else its upload's. The line is the record."
    charts = [Chart("by-year", "Best result by year", caption, "Year", y_title, _best_of_each_year)]
    if protocol.lead == "f1":
        caption = "Entries on one curve have the same F1. The best are named, as far as there is room."
        charts.append(Chart("precision-recall", "P against R", caption, "R", "P", _precision_and_recall))
    return {chart.name: chart for chart in charts}
