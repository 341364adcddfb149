"""Table rows and references as JSON."""

from typing import Literal

from ninja import Field, Schema

from leaderboard.reports.tables.rows import Row

from .shapes import address

Metrics = dict[str, int | float | None]


class ReferenceOut(Schema):
    key: str
    title: str
    authors: list[str] = Field(validation_alias="names")
    year: int | None
    venue: str
    doi: str
    url: str = Field(validation_alias="link")


class RowOut(Schema):
    id: int
    url: str
    rank: int | None = Field(
        description="By the main metric, among the rows that pass the filters; a search does not change it. "
        "Null if unlisted, short or without that figure."
    )
    method: str
    origin: Literal["reported", "scored"]
    metrics: Metrics
    part: Literal["whole", "feedback", "held-back"] | None = Field(
        description="The test images that its figures come from. Null where it has no figures yet."
    )
    shown: dict[str, str] = Field(description="Each metric as the table prints it.")
    derived: list[str] = Field(description="Metrics that the site computed from a paper's other figures.")
    refs: list[ReferenceOut] = Field(description="Papers that describe the method.")
    srcs: list[ReferenceOut] = Field(description="Papers that report the figures.")
    authors: str
    anonymous: bool
    waiting: bool = Field(description="Your own entry, which others see once it is approved.")
    code_url: str
    description: str
    note: str
    outside_data: bool | None
    features: str = Field(description="The features or backbone.")
    input_size: str
    pretraining: str = Field(description="The data on which the backbone was pre-trained.")
    year: int | None
    edition: str
    attempts: int | None = Field(description="Scored uploads that its owner had made on the board.")
    short: bool = Field(description="It withholds words, and so has no rank.")


def row_json(row: Row) -> dict[str, object]:
    return {
        **vars(row),
        "url": address(row.url),
        "metrics": row.metrics,
        "part": row.part or None,
        "shown": {cell.metric.key: cell.text for cell in row.cells},
        "derived": [cell.metric.key for cell in row.cells if cell.derived],
    }
