"""Taking part in a challenge: joining, which uploads count, and which of them is best and which is final.

`standings` puts those uploads into the running table and the final ranking.
"""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Case, F, FloatField, OuterRef, Q, QuerySet, Subquery, TextField, Value, When
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Cast, NullIf
from django.urls import reverse
from django.utils import timezone

from leaderboard.core.errors import Refusal
from leaderboard.core.times import time_in_words
from leaderboard.models import Board, Participant, Submission, User
from leaderboard.services.accounts import require_verified_email


def participant_of(user: User, board: Board) -> Participant | None:
    return Participant.objects.filter(board=board, user=user).first()


def join(user: User, board: Board, name: str) -> Participant:
    """Accept the rules. Doing so again changes nothing."""
    require_verified_email(user)
    if not board.closes:
        raise Refusal(f"{board} is not a challenge, so there is nothing to join.")
    if user.is_staff:
        raise Refusal("Curators see every figure, so they cannot take part.", "forbidden", 403)
    _require_not_over(board, timezone.now())
    return Participant.objects.get_or_create(board=board, user=user, defaults={"name": name})[0]


def _require_not_over(board: Board, now: datetime) -> None:
    if board.closes and board.is_over(now):
        raise Refusal(f"{board} closed at {time_in_words(board.closes)}.", "closed")


def entered_uploads(board: Board) -> QuerySet[Submission]:
    """The uploads that count: each participant's, from their accepting the rules until the closing time.

    Whatever they uploaded to the board before was promised to stay private.
    """
    # Not a join: until its statistics know a new board, PostgreSQL pairs every upload with every participant.
    joined = Subquery(board.participants.filter(user=OuterRef("owner")).order_by().values("joined"))
    return Submission.objects.filter(board=board, created__gte=joined, created__lt=board.closes)


def repeatable_uploads(user: User, board: Board) -> QuerySet[Submission]:
    """The uploads that may stand for a new one of the same file. One from outside a challenge cannot."""
    is_entering = _is_entering(user, board, timezone.now())
    return (entered_uploads(board) if is_entering else board.submissions).filter(owner=user)


def _is_entering(user: User, board: Board, now: datetime) -> bool:
    """Whether an upload of theirs would count in a challenge."""
    return bool(board.closes) and not user.is_staff and not board.has_closed(now)


def uploads_left(user: User, board: Board) -> int | None:
    """Under the challenge's cap; None if there is none. A refused file does not count."""
    if board.upload_cap is None or not board.is_running:
        return None
    spent = entered_uploads(board).filter(owner=user).exclude(status__in=Submission.UNSCORED).count()
    return max(board.upload_cap - spent, 0)


def require_admission(user: User, board: Board, now: datetime) -> None:
    """Refuse an upload that the board's times, rules or cap do not allow. They do not bind curators."""
    if user.is_staff:
        return
    if board.opens and now < board.opens:
        raise Refusal(f"{board} opens at {time_in_words(board.opens)}.", "closed")
    _require_not_over(board, now)
    if board.rules and not participant_of(user, board):
        address = settings.SITE_URL + reverse("challenge_rules", args=[board.slug])
        raise Refusal(f"Accept the rules of {board} first, at {address}.", "rules", 403)
    if not board.has_closed(now) and uploads_left(user, board) == 0:
        raise Refusal(f"You have used all {board.upload_cap} uploads that {board} allows.", "quota", 429)


def admit(submission: Submission, user: User) -> None:
    """The binding check, for the transaction that saves a new submission. It dates the submission."""
    board = submission.board.locked()
    submission.created = timezone.now()
    require_admission(user, board, submission.created)
    # Without rules of the host's own, the upload form states the terms, and uploading accepts them.
    if _is_entering(user, board, submission.created):
        Participant.objects.get_or_create(board=board, user=user, defaults={"joined": submission.created})


def choose_final(submission: Submission, user: User) -> None:
    """Make an upload its owner's final one. If it turns out to be refused, their best one counts."""
    with transaction.atomic():
        participant = _free_to_choose(user, submission.board.locked())
        if not eligible(submission.board).filter(pk=submission.pk).exists():
            raise Refusal("Only a valid upload that you made for the challenge can be your final entry.")
        participant.update(final=submission)


def drop_final(submission: Submission, user: User) -> None:
    """Take back the choice of this upload, so that its owner's best one is final again."""
    with transaction.atomic():
        _free_to_choose(user, submission.board.locked()).filter(final=submission).update(final=None)


def _free_to_choose(user: User, board: Board) -> QuerySet[Participant]:
    if not board.closes:
        raise Refusal(f"{board} is not a challenge, so it has no final entries.")
    if board.has_closed(timezone.now()):
        raise Refusal(
            f"{board} closed at {time_in_words(board.closes)}, so final entries are fixed.", "closed"
        )
    if not (participant := board.participants.filter(user=user)).exists():
        raise Refusal(f"You do not take part in {board}.")
    return participant


def best_and_final(participant: Participant) -> tuple[Submission | None, Submission | None]:
    """The participant's best upload so far, and the one that is final. A chosen one may still be queued."""
    board = participant.board
    ids = [choice.best for choice in choices_of(board, board.participants.filter(pk=participant.pk))]
    best = Submission.objects.filter(pk__in=ids).first()
    return best, eligible(board).filter(pk__in=[participant.final_id]).first() or best


def lets_list(board: Board, user: User) -> bool:
    """Whether the user can add a result of their choice to the table, as on a board that is no challenge."""
    return user.is_staff or not board.closes or bool(board.ranked and board.late_entries)


def require_free_listing(user: User, board: Board) -> None:
    if lets_list(board, user):
        return
    if board.ranked:
        raise Refusal(f"{board} has closed, and takes no later entries.", "closed")
    raise Refusal(f"While {board} runs, its table shows each participant's best upload by itself.")


def eligible(board: Board) -> QuerySet[Submission]:
    """Uploads that may become a participant's entry. One that was listed on its own has its entry already."""
    valid = entered_uploads(board).filter(rescore_error="").exclude(status__in=Submission.UNSCORED)
    return valid.filter(Q(entry=None) | Q(entry__participant__isnull=False))


@dataclass(frozen=True)
class Choice:
    """The ids of a participant's best scored upload and of the one that would be final, and their count."""

    participant: Participant
    best: UUID
    final: UUID
    uploads: int


def choices_of(board: Board, participants: QuerySet[Participant]) -> list[Choice]:
    """For each of the participants who has a scored upload."""
    people = list(participants.order_by("id"))
    scored = eligible(board).filter(status=Submission.Status.SCORED, owner__in=[it.user_id for it in people])
    stored = KeyTextTransform(board.protocol.main_metric, "evaluation__exact_metrics")
    # SQLite gives JSON's null as text.
    figure = Cast(NullIf(stored, Value("null"), output_field=TextField()), FloatField())
    # The best upload is the earliest with the highest figure. With no figure to go by, it is the latest.
    ranked_by = Case(When(evaluation__short=False, then=figure))
    best_first = scored.annotate(figure=ranked_by).order_by(
        F("figure").desc(nulls_last=True), Case(When(figure__isnull=False, then="created")), "-created"
    )
    uploads = defaultdict(list)
    for owner, pk in best_first.values_list("owner", "pk"):
        uploads[owner].append(pk)
    return [
        Choice(it, own[0], it.final_id if it.final_id in own else own[0], len(own))
        for it in people
        if (own := uploads[it.user_id])
    ]
