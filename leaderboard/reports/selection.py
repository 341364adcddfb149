"""Results that a reader chooses by id: entries by number, and their own private results by UUID."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from django.urls import reverse

from leaderboard.core.errors import Refusal
from leaderboard.models import Submission
from leaderboard.models.entries import Entry, Viewer

from .rows import Row, result_cells

Id = int | UUID


@dataclass(frozen=True, kw_only=True)
class PrivateRow(Row):
    """A result that only its owner sees, in the shape of a table row. Its `id` is 0."""

    submission: UUID

    @property
    def url(self) -> str:
        return reverse("submission", args=[self.submission])


def parse_ids(texts: Iterable[str]) -> list[Id]:
    return list(dict.fromkeys(_parse_id(text.strip()) for text in texts))


def _parse_id(text: str) -> Id:
    try:
        return int(text) if re.fullmatch(r"[0-9]{1,18}", text) else UUID(text)
    except ValueError:
        message = f"“{text[:40]}” is neither an entry's number nor a submission's id."
        raise Refusal(message, "invalid", 422) from None


def require_all(ids: Iterable[Id], found: Iterable[Id], where: str = "on this site") -> None:
    if missing := set(ids) - set(found):
        names = ", ".join(sorted(map(str, missing)))
        raise Refusal(f"There is no result {names} {where}, or it is private.", "not_found", 404)


def own_results(viewer: Viewer, ids: Iterable[Id]) -> dict[Id, Submission]:
    if not viewer.is_authenticated:
        return {}
    related = viewer.submissions.select_related("board", "evaluation__truth__edition", "entry")
    found = related.in_bulk([it for it in ids if isinstance(it, UUID)])
    for submission in found.values():
        if not submission.evaluation or submission.rescore_error:
            raise Refusal(f"“{submission.method}” has no score under the board's present truth.")
    return found


def private_row(submission: Submission) -> PrivateRow:
    evaluation = submission.evaluation
    assert evaluation
    return PrivateRow(
        id=0,
        submission=submission.pk,
        method=submission.method,
        origin=Entry.Origin.SCORED,
        year=submission.created.year,
        edition=evaluation.truth.edition.name,
        part=evaluation.part,
        short=evaluation.short,
        cells=result_cells(submission.board.protocol, evaluation),
    )
