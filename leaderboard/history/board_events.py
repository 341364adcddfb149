"""What the public could see happen to a board itself and to its truth."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from ..models import Board, Dataset, Edition
from .event import Event


def _settings(before: Any, after: Any) -> Iterator[str]:
    if before.title != after.title:
        yield f"was renamed from {before.title} to {after.title}"
    if before.is_open != after.is_open:
        yield f"was {'opened for' if after.is_open else 'closed to'} uploads"
    if before.review != after.review:
        yield f"now lists entries {'after' if after.review else 'without'} review"
    if before.quota != after.quota:
        yield "has the default quota" if after.quota is None else f"allows {after.quota} scored uploads a day"
    if (before.description, before.dataset_id) != (after.description, after.dataset_id):
        yield "has a new description"


def _truth(before: Any, after: Any) -> str:
    version = f"{'hidden' if after.truth.hidden else 'public'} truth, version {after.truth}"
    if not before:
        return f"was added, with {version}"
    if before.truth_id != after.truth_id:
        return f"now has {version}; its scored rows were rescored"
    is_newer = before.scorer_version != after.scorer_version
    return f"was rescored with scorer version {after.scorer_version}" if is_newer else ""


def board_events(board: Board) -> Iterator[Event]:
    records: list[Any] = [None, *board.history.order_by("history_id")]
    for before, after in pairwise(records):
        if what := ", and ".join(_settings(before, after)) if before else "was created":
            yield Event(f"board-{after.pk}", after.history_date, "The board", what)
    for before, after in pairwise(Dataset.history.filter(id=board.dataset_id).order_by("history_id")):
        if (before.description, before.credit) != (after.description, after.credit):
            yield Event(f"dataset-{after.pk}", after.history_date, "The dataset", "has a new description")
    latest: dict[int, Any] = {}
    switched = Edition.history.filter(board=board, truth__isnull=False).select_related("truth")
    for record in switched.order_by("history_id"):
        before, latest[record.id] = latest.get(record.id), record
        if what := _truth(before, record):
            yield Event(f"edition-{record.pk}", record.history_date, f"Edition {record.name}", what)
