"""Boards, their tables and histories, and the references."""

from datetime import datetime
from typing import Any, Literal

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from ninja import Field, Query, Router, Schema

from leaderboard.core.projection import cited_publicly
from leaderboard.models import Board, Edition
from leaderboard.reports.history.board_events import Event
from leaderboard.reports.history.entry_events import History
from leaderboard.reports.tables.page import table_page
from leaderboard.reports.tables.query import TableQuery
from leaderboard.web.caching import one_at_a_time

from .auth import PUBLIC
from .rows import ReferenceOut, RowOut, row_json
from .shapes import Paged, Paging, address, answers, page_facts, paged

router = Router(tags=["Boards"])
COPIED = (
    *("slug", "title", "caveat", "images_url", "labels_url"),
    *("closed_reason", "review", "listing_quota", "synthetic", "opens", "closes"),
)


class MetricOut(Schema):
    key: str
    heading: str
    name: str = Field(description="Stands alone in a sentence, as the heading may not.")
    group: str
    percent: bool = Field(description="Tables print it as a percentage. The API always gives a share.")
    description: str
    formula: str


class EditionOut(Schema):
    name: str
    truth: Literal["hidden", "public"]
    truth_version: str
    open: bool
    feedback_share: float = Field(description="The share of hidden test images that scores unlisted results.")
    images: int
    words: int
    max_upload_bytes: int
    public_files: str = Field(description="A zip of the test ids, the vocabulary and any training labels.")
    example_file: str


class BoardOut(Schema):
    slug: str
    url: str
    title: str
    dataset: str
    description: str
    caveat: str = Field(description="Such as why the rows are only roughly comparable.")
    images_url: str
    labels_url: str
    protocol: str
    metrics: list[MetricOut]
    editions: list[EditionOut]
    open: bool
    closed_reason: str
    opens: datetime | None = Field(description="Before then, only curators can upload to an open board.")
    closes: datetime | None = Field(description="Null unless the board is a challenge.")
    review: bool
    quota: int = Field(description="Scored uploads for each user in 24 hours.")
    listing_quota: int = Field(description="Rows that a user may list in 30 days, where the truth is hidden.")
    synthetic: bool


class Boards(Paged):
    boards: list[BoardOut]


class BoardTable(Paged, BoardOut):
    entries: list[RowOut]


class Events(Paged):
    events: list[Event]


class References(Paged):
    references: list[ReferenceOut]


class View(Paging):
    q: str = Field("", description="Words to find in methods, descriptions, submitters, set-ups and papers.")
    features: str = Field("", description="The features or backbone, such as ResNet-101.")
    input_size: str = ""
    pretraining: str = ""
    origin: Literal["reported", "scored", ""] = ""
    year_from: int | None = None
    year_to: int | None = None
    edition: str = ""
    outside_data: Literal["yes", "no", "unknown", ""] = ""
    show: Literal["best", ""] = Field("", description="Only the best entry of each submitter.")
    as_of: str = Field("", description="The table at a time in ISO 8601, or at the end of a day in UTC.")
    sort: str = Field(
        "", description="A metric's key, or method, ref, src, year or a set-up field; a leading - descends."
    )


def _edition_json(board: Board, edition: Edition) -> dict[str, Any]:
    truth = edition.current
    return {
        "name": edition.name,
        "truth": truth.visibility,
        "truth_version": str(truth),
        "open": edition.is_open,
        "feedback_share": truth.feedback_share,
        "images": truth.images,
        "words": truth.words,
        "max_upload_bytes": edition.max_upload_bytes,
        "public_files": address(reverse("download", args=[board.slug, edition.name, "public.zip"])),
        "example_file": address(reverse("download", args=[board.slug, edition.name, "example.csv"])),
    }


def _board_json(board: Board) -> dict[str, Any]:
    return {
        **{name: getattr(board, name) for name in COPIED},
        "url": address(board.get_absolute_url()),
        "dataset": board.dataset.name,
        "description": f"{board.dataset.description} {board.description}".strip(),
        "protocol": board.protocol_key,
        "metrics": list(board.protocol.metrics),
        "editions": [_edition_json(board, edition) for edition in board.ready_editions],
        "open": not board.closed_reason,
        "quota": board.daily_quota,
    }


@router.get("/boards", response=answers(Boards), **PUBLIC)
@one_at_a_time
def list_boards(request: HttpRequest, paging: Query[Paging]) -> Any:
    """Every board, with its metrics and editions."""
    boards, facts = paged(request, Board.objects.with_editions(), paging)
    return {**facts, "boards": [_board_json(board) for board in boards]}


@router.get("/boards/{slug}", response=answers(BoardTable), **PUBLIC)
@one_at_a_time
def get_board(request: HttpRequest, slug: str, view: Query[View]) -> Any:
    """A board's table. The same parameters work on its page and on its exports, such as /boards/SLUG.csv."""
    board = get_object_or_404(Board.objects.with_editions(), slug=slug)
    table = table_page(TableQuery(board, request.user, request.GET), view.page, view.page_size)
    entries = [row_json(row) for row in table.rows]
    facts = page_facts(request, table.page, view)
    return {**_board_json(board), **facts, "title": table.query.title, "entries": entries}


@router.get("/boards/{slug}/history", response=answers(Events), **PUBLIC)
@one_at_a_time
def get_history(request: HttpRequest, slug: str, paging: Query[Paging]) -> Any:
    """A board's public change history, the newest first."""
    events, facts = paged(request, History(get_object_or_404(Board, slug=slug)), paging)
    return {**facts, "events": events}


@router.get("/references", response=answers(References), **PUBLIC)
@one_at_a_time
def list_references(request: HttpRequest, paging: Query[Paging]) -> Any:
    """The papers that the tables cite."""
    references, facts = paged(request, cited_publicly(), paging)
    return {**facts, "references": references}
