"""The columns of a board's page: the leading metrics, the set-up, the other metrics, and the papers."""

from dataclasses import dataclass
from typing import Literal

from django.utils.functional import cached_property

from scoring.protocols import Metric

from .columns import filled_metrics, filled_setup, group_metrics
from .page import Table

# More columns than these need a wider page.
MOST_IN_NARROW = 12
# As stacked-table.css lays them out, where a set-up column takes the room of two.
MOST_ON_A_PHONE = 7


@dataclass(frozen=True)
class Column:
    key: str
    heading: str
    kind: Literal["name", "figure", "setup", "year", "cite"]
    explanation: str = ""
    name: str = ""
    """What to call it where its group's heading is not read with it."""


PAPER_COLUMNS = [
    Column("year", "Year", "year", "The year of the method's paper or, without one, of the entry"),
    Column("ref", "Ref.", "cite", "The paper that describes the method"),
    Column("src", "Src.", "cite", "The paper that reports the figures"),
]


@dataclass(frozen=True)
class Layout:
    groups: list[tuple[str, list[Column]]]
    method: Column = Column("method", "Method", "name")

    @cached_property
    def columns(self) -> list[Column]:
        return [column for _, columns in self.groups for column in columns]

    @property
    def is_wide(self) -> bool:
        return len(self.columns) > MOST_IN_NARROW

    @property
    def needs_swiping(self) -> bool:
        return sum(2 if column.kind == "setup" else 1 for column in self.columns) > MOST_ON_A_PHONE


def layout_of(table: Table) -> Layout:
    """Columns that no row of the page fills are left out."""
    protocol = table.query.protocol
    metrics = filled_metrics(protocol, table.rows)
    leading = [metric for metric in metrics if metric.leading or metric.key == protocol.main_metric]
    others = [metric for metric in metrics if metric not in leading]
    setup = [Column(name, heading, "setup") for name, heading in filled_setup(table.rows).items()]
    groups = [*_figures(leading), ("Set-up", setup), *_figures(others), ("Papers", PAPER_COLUMNS)]
    return Layout([(heading, columns) for heading, columns in groups if columns])


def _figures(metrics: list[Metric]) -> list[tuple[str, list[Column]]]:
    return [
        (heading, [Column(m.key, m.heading, "figure", m.description, m.name) for m in alike])
        for heading, alike in group_metrics(metrics)
    ]
