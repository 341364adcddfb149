"""Accepting an upload. The page and the API both come through here."""

import logging
from contextlib import suppress

from django.core.files.storage import default_storage
from django.db import Error as DatabaseError
from django.db import transaction
from django.db.models import QuerySet
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from leaderboard.core.errors import Refusal, is_disk_full
from leaderboard.core.pool import give_back_connection
from leaderboard.core.storage import StorageUnavailable, reaching_storage
from leaderboard.models import Board, Edition, Submission, User
from leaderboard.services.queue.jobs import enqueue

from .accounts import require_verified_email
from .quota import require_slot
from .uploads import HashedUpload

logger = logging.getLogger(__name__)


def submit(
    user: User, board: Board, file: HashedUpload, method: str, edition: Edition | None
) -> tuple[Submission, bool]:
    """The file's submission, and whether it is new: an identical file gets its earlier one, at no cost."""
    require_verified_email(user)
    if board.closed_reason:
        raise Refusal(f"{board} takes no uploads. {board.closed_reason}", "closed")
    if file.size > (limit := max(candidate.max_upload_bytes for candidate in board.ready_editions)):
        message = (
            f"The file has {filesizeformat(file.size)}, and the limit on {board} is {filesizeformat(limit)}."
        )
        raise Refusal(message, "too_large", 413)
    submission = Submission(
        owner=user,
        board=board,
        edition=edition,
        method=method,
        filename=file.name or "",
        size=file.size,
        sha256=file.sha256,
    )
    # Asked once before the file is stored, which may be slow, and once more where the answer binds.
    if earlier := _earlier_or_slot(user, submission):
        return earlier, False
    try:
        give_back_connection()
        with reaching_storage():
            default_storage.save(submission.path, file)
        with transaction.atomic():
            User.objects.select_for_update(no_key=True).get(pk=user.pk)
            if not (earlier := _earlier_or_slot(user, submission)):
                submission.save(force_insert=True)
                enqueue(submission)
    except Exception as error:
        # When the database breaks off, the commit may have gone through, and then the file must stay.
        if not isinstance(error, DatabaseError) or is_disk_full(error):
            _discard(submission)
        raise
    if earlier:
        _discard(submission)
        return earlier, False
    logger.info("submission=%s accepted for %s, %d bytes", submission.id, board.slug, submission.size)
    return submission, True


def _discard(submission: Submission) -> None:
    # Housekeeping removes what cannot be removed now.
    with suppress(StorageUnavailable), reaching_storage():
        default_storage.delete(submission.path)


def _earlier_or_slot(user: User, new: Submission) -> Submission | None:
    same = user.submissions.filter(board=new.board, sha256=new.sha256, rescore_error="").exclude(
        status__in=Submission.UNSCORED
    )
    if earlier := (same.filter(edition=new.edition) if new.edition else same).first():
        return earlier
    require_slot(user, new.board, timezone.now())
    return None


def own_submissions(user: User) -> QuerySet[Submission]:
    related = ("board", "edition", "evaluation__truth__edition", "entry")
    return user.submissions.select_related(*related).defer("evaluation__statistics", "evaluation__retrieval")
