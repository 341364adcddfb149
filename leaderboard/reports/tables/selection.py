"""Results that a reader chooses by id: entries by number, and their own results by the submission's UUID."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from django.urls import reverse

from leaderboard.core.disclosure import NO_FIGURES_YET, shown_evaluation
from leaderboard.core.errors import Refusal
from leaderboard.models import Board, Entry, Submission
from leaderboard.models.entries import SETUP, Viewer

from .query import TableQuery
from .rows import Row, result_cells

Id = int | UUID
# SQLite takes only so many values in one query.
MOST_IDS = 900


@dataclass(kw_only=True)
class PrivateRow(Row):
    """A result as its owner sees it, in the shape of a table row. Its `id` is 0."""

    submission: UUID
    filename: str
    uploaded: datetime

    @property
    def url(self) -> str:
        return reverse("submission", args=[self.submission])


def id_of(row: Row) -> Id:
    return row.submission if isinstance(row, PrivateRow) else row.id


def is_listed(row: Row) -> bool:
    return not (row.waiting or isinstance(row, PrivateRow))


def public_address(row: Row) -> str:
    """Empty where nobody else could open it."""
    return settings.SITE_URL + row.url if is_listed(row) else ""


def parameter_values(texts: Iterable[str]) -> list[str]:
    """The distinct values of a parameter that may be repeated, hold a list with commas, or both."""
    return list(dict.fromkeys(value for text in texts for it in text.split(",") if (value := it.strip())))


def parse_ids(texts: Iterable[str]) -> list[Id]:
    if len(values := parameter_values(texts)) > MOST_IDS:
        raise Refusal(f"Choose at most {MOST_IDS} results, or else all of a view.", "invalid", 422)
    return list(dict.fromkeys(map(_parse_id, values)))


def _parse_id(text: str) -> Id:
    try:
        return int(text) if re.fullmatch(r"[0-9]{1,18}", text) else UUID(text)
    except ValueError:
        message = f"“{text[:40]}” is neither an entry's number nor a submission's id."
        raise Refusal(message, "invalid", 422) from None


def require_all(ids: Iterable[Id], found: Iterable[Id], where: str = "on this site") -> None:
    present = set(found)
    if names := ", ".join(str(it) for it in ids if it not in present):
        raise Refusal(f"There is no result {names} {where}, or it is private.", "not_found", 404)


def chosen_rows(queries: Sequence[TableQuery], ids: list[Id]) -> list[list[Row]]:
    """For each board, its chosen entries and then the viewer's chosen results; with no ids, its view."""
    if not ids:
        return [query.rows() for query in queries]
    numbers, own = [it for it in ids if isinstance(it, int)], own_results(queries[0].viewer, ids)
    tables = [
        query.rows(numbers) + [private_row(it) for it in own.values() if it.board == query.board]
        for query in queries
    ]
    require_all(ids, (id_of(row) for rows in tables for row in rows), "in this table")
    return tables


def without_other_boards(viewer: Viewer, ids: list[Id], boards: Sequence[Board]) -> list[Id]:
    entries = Entry.objects.in_table_for(viewer).filter(pk__in=[it for it in ids if isinstance(it, int)])
    results = _submissions_of(viewer).filter(pk__in=[it for it in ids if isinstance(it, UUID)])
    others = {
        pk for it in (entries, results) for pk in it.exclude(board__in=boards).values_list("pk", flat=True)
    }
    return [it for it in ids if it not in others]


def _submissions_of(viewer: Viewer) -> QuerySet[Submission]:
    if not viewer.is_authenticated:
        return Submission.objects.none()
    both = ("evaluation", "listed_evaluation")
    related = viewer.submissions.select_related(
        "board", "entry", *(f"{it}__truth__edition__board" for it in both)
    )
    return related.defer(*(f"{it}__statistics" for it in both))


def has_figures(submission: Submission) -> bool:
    evaluation = shown_evaluation(submission)
    return bool(evaluation and evaluation.is_current and not submission.rescore_error)


def own_results(viewer: Viewer, ids: Sequence[Id]) -> dict[Id, Submission]:
    """Those of the ids that are the viewer's submissions, in that order. Each must have figures to show."""
    found = _submissions_of(viewer).in_bulk([it for it in ids if isinstance(it, UUID)])
    for submission in found.values():
        if submission.is_listable and not shown_evaluation(submission):
            raise Refusal(f"“{submission.method}” has no figures yet. {NO_FIGURES_YET}")
        if not has_figures(submission):
            raise Refusal(f"“{submission.method}” has no score under the board's present truth.")
    return {it: found[it] for it in ids if it in found}


def unlisted_results(viewer: Viewer, boards: Iterable[Board], search: str) -> QuerySet[Submission]:
    """The viewer's results that have figures and are not in a table, the latest first."""
    results = _submissions_of(viewer).filter(
        board__in=list(boards), rescore_error="", method__icontains=search
    )
    return results.exclude(evaluation=None).exclude(entry__in=Entry.objects.listed())


def private_row(submission: Submission) -> PrivateRow:
    evaluation, entry = shown_evaluation(submission), getattr(submission, "entry", None)
    assert evaluation
    return PrivateRow(
        id=0,
        submission=submission.pk,
        filename=submission.filename,
        uploaded=submission.created,
        method=(entry or submission).method,
        origin=Entry.Origin.SCORED,
        year=submission.created.year,
        edition=evaluation.truth.edition.name,
        part=evaluation.part,
        short=evaluation.short,
        cells=result_cells(submission.board.protocol, evaluation),
        **{name: getattr(entry, name) for name in (*SETUP, "outside_data") if entry},
    )
