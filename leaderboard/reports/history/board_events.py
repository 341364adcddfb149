"""The public events of a board that concern no single entry: its settings, editions and cited papers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from leaderboard.core.projection import citations
from leaderboard.core.times import time_in_words
from leaderboard.models import Board, Dataset, Edition, Reference
from leaderboard.reports.tables.snapshot import PRESENT

BOARD_TEXT = ("description", "dataset_id", "caveat", "images_url", "labels_url")


@dataclass(frozen=True, slots=True)
class Event:
    id: str
    when: datetime
    subject: str
    what: str
    entry: int | None = None
    """The entry's id, if the public can open its page."""

    def __str__(self) -> str:
        return f"{self.subject} {self.what}."


def board_events(board: Board) -> Iterator[Event]:
    yield from _events("board", board.history.all(), _settings, lambda _: "The board")
    dataset = Dataset.history.filter(id=board.dataset_id)
    yield from _events("dataset", dataset, _dataset, lambda _: "The dataset")
    editions = Edition.history.filter(board=board, truth__isnull=False).select_related("truth")
    yield from _events("edition", editions, _edition, lambda record: f"Edition {record.name}")
    edited = Reference.history.filter(history_type="~").values("id")
    if keys := set(Reference.objects.filter(id__in=edited).values_list("key", flat=True)):
        cited = PRESENT.references(keys & {key for _, key in citations(board.entries.all())})
        names = {paper.pk: f"The reference to {paper.short}" for paper in cited.values()}
        papers = Reference.history.filter(id__in=names)
        yield from _events("reference", papers, _reference, lambda record: names[record.id])


def _events(
    kind: str,
    records: QuerySet[Any],
    changes: Callable[[Any, Any], Iterator[str]],
    name: Callable[[Any], str],
) -> Iterator[Event]:
    """An event for each record of which `changes` has something to say, given the one before it or None."""
    latest: dict[int, Any] = {}
    for record in records.order_by("history_id"):
        before, latest[record.id] = latest.get(record.id), record
        if what := ", and ".join(changes(before, record)):
            yield Event(f"{kind}-{record.pk}", record.history_date, name(record), what)


def _opening(before: Any, after: Any) -> Iterator[str]:
    if before.is_open != after.is_open:
        yield f"was {'opened for' if after.is_open else 'closed to'} uploads"


def _settings(before: Any, after: Any) -> Iterator[str]:
    if not before:
        yield "was created"
        return
    if before.title != after.title:
        yield f"was renamed from {before.title} to {after.title}"
    yield from _opening(before, after)
    if before.review != after.review:
        yield f"now lists entries {'after' if after.review else 'without'} review"
    if before.quota != after.quota:
        yield "has the default quota" if after.quota is None else f"allows {after.quota} scored uploads a day"
    if before.listing_quota != after.listing_quota:
        yield f"lets an account list {after.listing_quota} in 30 days"
    if any(getattr(before, name) != getattr(after, name) for name in BOARD_TEXT):
        yield "has a new description"
    yield from _challenge(before, after)


def _challenge(before: Any, after: Any) -> Iterator[str]:
    if before.opens != after.opens:
        yield f"opens at {time_in_words(after.opens)}" if after.opens else "has no opening time"
    if before.closes != after.closes:
        yield (
            f"is a challenge that closes at {time_in_words(after.closes)}"
            if after.closes
            else "is no challenge"
        )
    if before.ranking_metric != after.ranking_metric:
        protocol = after.instance.protocol
        yield f"is ranked by {protocol.main.name}"
    if any(getattr(before, name) != getattr(after, name) for name in ("rules", "upload_cap", "late_entries")):
        yield "has new rules"
    if after.ranked and not before.ranked:
        yield "has closed, and has its final ranking"


def _dataset(before: Any, after: Any) -> Iterator[str]:
    if before and (before.description, before.credit) != (after.description, after.credit):
        yield "has a new description"


def _edition(before: Any, after: Any) -> Iterator[str]:
    # The truth of an edition that was removed has gone with it.
    truth = after.truth and f"{after.truth.visibility} truth, version {after.truth}"
    if after.history_type == "-":
        yield "was removed"
    elif not before:
        yield f"was added, with {truth}" if truth else "was added"
    elif truth and before.truth_id != after.truth_id:
        yield f"now has {truth}; its scored rows were rescored"
    elif before.scorer_version != after.scorer_version:
        yield f"was rescored with scorer version {after.scorer_version}"
    else:
        yield from _opening(before, after)


def _reference(before: Any, after: Any) -> Iterator[str]:
    changes = after.diff_against(before).changed_fields if before else []
    fields: list[Any] = [
        field for field in Reference._meta.fields if field.editable and field.name in changes
    ]
    if fields:
        yield f"had its {', '.join(str(field.verbose_name) for field in fields)} changed"
