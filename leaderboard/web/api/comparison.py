"""Comparing results, and the detail beneath one."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from leaderboard.core.errors import Refusal
from leaderboard.models import Entry, Evaluation, Submission
from leaderboard.reports.comparison.detail import ResultDetail, result_detail
from leaderboard.reports.comparison.gaps import Gap, WordWins
from leaderboard.reports.comparison.pairs import MOST_WORDS, compare
from leaderboard.web.caching import one_at_a_time
from leaderboard.web.requests import SignedInRequest

from .auth import PUBLIC
from .rows import Metrics
from .shapes import answers

router = Router(tags=["Analysis"])


class Chosen(Schema):
    id: list[str] = Field(description="Two to five times: an entry's id, or the id of a submission of yours.")


class Contender(Schema):
    id: str
    method: str = Field(validation_alias="row.method")
    name: str = Field(description="As the sentences call it: the method, numbered if another has its name.")
    origin: str = Field(validation_alias="row.origin")
    metrics: Metrics = Field(validation_alias="row.metrics")
    part: str = Field(validation_alias="row.part", description="The test images that it comes from.")
    listed: bool


class Pair(Schema):
    a: str = Field(validation_alias="a.id")
    b: str = Field(validation_alias="b.id")
    gaps: list[Gap] = Field(description="For each metric, a minus b, and the paired test's verdict.")
    no_test: str = Field(description="Why there is no paired test; empty if there is one.")
    wins: list[WordWins] = Field(
        description=f"Where the truth is public: up to {MOST_WORDS:,} words on which each wins."
    )


class Comparison(Schema):
    board: str = Field(validation_alias="board.slug")
    contenders: list[Contender]
    pairs: list[Pair] = Field(description="Those with a paired test come first.")


def _detail(evaluation: Evaluation | None, *, scored: bool) -> ResultDetail:
    if not scored:
        raise Refusal("Only a result that was scored here has figures beneath its metrics.")
    if not (evaluation and (detail := result_detail(evaluation))):
        if evaluation and not evaluation.truth.hidden:
            raise Refusal("These figures have not been computed. If the score is new, ask again in a minute.")
        raise Refusal(
            "This board's truth is hidden, so only its rounded metrics are given.", "hidden_truth", 403
        )
    return detail


@router.get("/entries/{int:id}/detail", response=answers(ResultDetail), **PUBLIC)
@one_at_a_time
def get_entry_detail(request: HttpRequest, id: int) -> Any:
    """Intervals, the per-word table, the retrieval curve and frequency bands, where the truth is public."""
    entry = get_object_or_404(Entry.objects.visible_to(request.user), pk=id)
    return _detail(entry.evaluation, scored=entry.origin == Entry.Origin.SCORED)


@router.get("/submissions/{id}/detail", response=answers(ResultDetail))
def get_submission_detail(request: SignedInRequest, id: UUID) -> Any:
    """The same for one of your submissions."""
    submission = get_object_or_404(request.user.submissions, pk=id)
    return _detail(submission.evaluation, scored=submission.status == Submission.Status.SCORED)


@router.get("/compare", response=answers(Comparison), **PUBLIC)
@one_at_a_time
def compare_results(request: HttpRequest, chosen: Query[Chosen]) -> Any:
    """Results of one board, each against each."""
    return compare(request.user, chosen.id)
