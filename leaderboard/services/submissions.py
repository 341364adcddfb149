"""Accepting an upload. The page and the API both come through here."""

import logging

from django.core.files.storage import default_storage
from django.db import Error as DatabaseError
from django.db import transaction
from django.db.models import Q, QuerySet
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from leaderboard.core.errors import Refusal, is_disk_full
from leaderboard.core.pool import give_back_connection
from leaderboard.core.storage import discard, reaching_storage
from leaderboard.models import Board, Edition, Submission, User
from leaderboard.services.queue.jobs import enqueue

from .accounts import require_verified_email
from .challenges import participants
from .quota import require_slot
from .uploads import HashedUpload

logger = logging.getLogger(__name__)


def submit(
    user: User,
    board: Board,
    file: HashedUpload,
    method: str,
    edition: Edition | None,
    threshold: float | None = None,
) -> tuple[Submission, bool]:
    """The file's submission, and whether it is new: an identical file gets its earlier one, at no cost."""
    require_verified_email(user)
    if board.closed_reason:
        raise Refusal(f"{board} takes no uploads. {board.closed_reason}", "closed")
    editions = [edition] if edition else board.open_editions
    if file.size > (limit := max(candidate.max_upload_bytes for candidate in editions)):
        message = (
            f"The file has {filesizeformat(file.size)}, and the limit on {board} is {filesizeformat(limit)}."
        )
        raise Refusal(message, "too_large", 413)
    submission = Submission(
        owner=user,
        board=board,
        edition=editions[0] if len(editions) == 1 else None,
        method=method,
        threshold=threshold,
        filename=file.name or "",
        size=file.size,
        sha256=file.sha256,
    )
    # Asked once before the file is stored, which may be slow, and once more where the answer binds.
    if earlier := _earlier_or_slot(user, submission, editions):
        return earlier, False
    try:
        give_back_connection()
        with reaching_storage():
            default_storage.save(submission.path, file)
        with transaction.atomic():
            _lock(user, board, editions)
            if not (earlier := _earlier_or_slot(user, submission, editions)):
                participants.admit(submission, user)
                submission.save(force_insert=True)
                enqueue(submission)
    except Exception as error:
        # When the database breaks off, the commit may have gone through, and then the file must stay.
        if not isinstance(error, DatabaseError) or is_disk_full(error):
            discard(submission.path)
        raise
    if earlier:
        discard(submission.path)
        return earlier, False
    logger.info("submission=%s accepted for %s, %d bytes", submission.id, board.slug, submission.size)
    return submission, True


def _lock(user: User, board: Board, editions: list[Edition]) -> None:
    """Until the commit, the account and its quota stay as they are, and so do the board and editions."""
    if not User.objects.select_for_update(no_key=True).filter(pk=user.pk).first():
        raise Refusal("This account has been deleted.", "unauthenticated", 401)
    board.locked()
    wanted = Edition.objects.filter(pk__in=[edition.pk for edition in editions], is_open=True)
    if not list(wanted.select_for_update(no_key=True)):
        raise Refusal(f"That edition of {board} takes no uploads. The curators have closed it.", "closed")


def _earlier_or_slot(user: User, new: Submission, editions: list[Edition]) -> Submission | None:
    same = (
        participants.repeatable_uploads(user, new.board)
        .filter(
            Q(edition__in=editions) | Q(edition=new.edition),
            sha256=new.sha256,
            threshold=new.threshold,
            rescore_error="",
        )
        .exclude(status__in=Submission.UNSCORED)
    )
    if (earlier := same.first()) and _means_the_same(earlier):
        return earlier
    participants.require_admission(user, new.board, timezone.now())
    require_slot(user, new.board, timezone.now())
    return None


def _means_the_same(earlier: Submission) -> bool:
    """A file without names means something else once the order of the images or words has changed."""
    return earlier.evaluations.values("truth__catalog_sha256").distinct().count() <= 1


def with_results(submissions: QuerySet[Submission]) -> QuerySet[Submission]:
    """The submissions with all that a page shows of them, in one query."""
    evaluations = ("evaluation", "listed_evaluation")
    return submissions.select_related(
        "board", "edition", "entry", *(f"{name}__truth__edition" for name in evaluations)
    ).defer(*(f"{name}__{large}" for name in evaluations for large in ("statistics", "retrieval")))


def own_submissions(user: User) -> QuerySet[Submission]:
    return with_results(user.submissions.all())
