"""A challenge's rules, joining it, the final entry and the ranking."""

from datetime import datetime
from typing import Any
from uuid import UUID

from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema

from leaderboard.core.errors import invalid
from leaderboard.models import Board, Submission, User
from leaderboard.reports.ranking import Ranking
from leaderboard.services.challenges import participants
from leaderboard.web.caching import one_at_a_time
from leaderboard.web.forms.challenges import JoinForm
from leaderboard.web.requests import SignedInRequest, challenge_or_404

from .auth import PUBLIC
from .rows import RowOut, row_json
from .shapes import Paged, Paging, answers, paged

router = Router(tags=["Challenges"])


class Participation(Schema):
    board: str
    name: str
    uploads_left: int | None = Field(description="Under the challenge's cap. Null if there is none.")
    best: UUID | None = Field(description="Your submission with the best feedback figure.")
    final: UUID | None = Field(description="The submission that you chose, or else your best.")
    entry: int | None = Field(description="Your row in the table.")


class Challenge(Schema):
    board: str
    opens: datetime | None
    closes: datetime
    ranked: datetime | None = Field(description="When the final ranking was made.")
    ranking_metric: str
    upload_cap: int | None
    rules: str = Field(description="In Markdown. Whatever they say, your final entry will be listed.")
    late_entries: bool
    participation: Participation | None = Field(description="Yours, if you take part.")


class Acceptance(Schema):
    accept: bool = Field(description="True, to accept the rules.")
    name: str = Field("", description="Your name or team, which is shown with your entry.")


class PlaceOut(RowOut):
    feedback_rank: int | None
    tied_with_leader: bool | None = Field(
        description="Whether the paired test cannot tell it from the leader. Null if it was not tested."
    )


class DisqualifiedOut(Schema):
    id: int
    method: str
    authors: str
    reason: str


class RankingOut(Paged):
    board: str
    ranking_metric: str
    url: str = Field(description="A dated address that will always show this ranking.")
    entries: list[PlaceOut]
    disqualified: list[DisqualifiedOut]


def _participation_json(user: User, board: Board) -> dict[str, Any] | None:
    if not (participant := participants.participant_of(user, board)):
        return None
    best, final = participants.best_and_final(participant)
    return {
        "board": board.slug,
        "name": participant.name,
        "uploads_left": participants.uploads_left(user, board),
        "best": best.pk if best else None,
        "final": final.pk if final else None,
        "entry": participant.entry_id,
    }


@router.get("/boards/{slug}/challenge", response=answers(Challenge), **PUBLIC)
def get_challenge(request: HttpRequest, slug: str) -> Any:
    """A challenge's times and rules. Its running table is the board's ordinary one."""
    board, user = challenge_or_404(slug), request.user
    names = ("opens", "closes", "ranked", "upload_cap", "rules", "late_entries")
    return {
        **{name: getattr(board, name) for name in names},
        "board": board.slug,
        "ranking_metric": board.protocol.main_metric,
        "participation": _participation_json(user, board) if user.is_authenticated else None,
    }


@router.post("/boards/{slug}/join", response=answers(Participation))
def join_challenge(request: SignedInRequest, slug: str, acceptance: Acceptance) -> Any:
    """Accept a challenge's rules. Where its host has written none, your first upload does that."""
    board, form = challenge_or_404(slug), JoinForm(acceptance.model_dump())
    if not form.is_valid():
        raise invalid(form)
    participants.join(request.user, board, form.cleaned_data["name"])
    return _participation_json(request.user, board)


def _own(request: SignedInRequest, id: UUID) -> Submission:
    return get_object_or_404(request.user.submissions.select_related("board"), pk=id)


@router.post("/submissions/{id}/final", response=answers(Participation))
def choose_final(request: SignedInRequest, id: UUID) -> Any:
    """Make this your final entry in its challenge. You can choose again until the closing time."""
    participants.choose_final(submission := _own(request, id), request.user)
    return _participation_json(request.user, submission.board)


@router.delete("/submissions/{id}/final", response=answers(Participation))
def drop_final(request: SignedInRequest, id: UUID) -> Any:
    """Take that choice back, so that your best submission is final."""
    participants.drop_final(submission := _own(request, id), request.user)
    return _participation_json(request.user, submission.board)


@router.get("/boards/{slug}/ranking", response=answers(RankingOut), **PUBLIC)
@one_at_a_time
def get_ranking(request: HttpRequest, slug: str, paging: Query[Paging], as_of: str = "") -> Any:
    """A closed challenge's final ranking, today or as of a day or a time."""
    ranking = Ranking(challenge_or_404(slug), as_of)
    numbers, facts = paged(request, ranking.numbers, paging)
    return {
        **facts,
        "board": slug,
        "ranking_metric": ranking.metric.key,
        "url": ranking.citation.url,
        "entries": [vars(place) | row_json(place.row) for place in ranking.places(numbers)],
        "disqualified": ranking.disqualified,
    }
