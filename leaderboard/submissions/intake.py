"""Accepting an upload. The page and the API both come through here."""

import logging
import time
from collections.abc import Container

from django.core.files.storage import default_storage
from django.db import transaction
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from ..accounts.access import require_verified_email
from ..models import Board, Edition, Submission, User
from ..refusals import Refusal
from ..worker.queue import enqueue
from .quota import require_slot
from .uploads import HashedUpload

logger = logging.getLogger(__name__)

LONGEST_WAIT = 25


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
        default_storage.save(submission.path, file)
        with transaction.atomic():
            User.objects.select_for_update(no_key=True).get(pk=user.pk)
            if not (earlier := _earlier_or_slot(user, submission)):
                submission.save(force_insert=True)
                enqueue(submission)
    except (Refusal, OSError):
        # After a database error the commit may have gone through, so there the file must stay.
        default_storage.delete(submission.path)
        raise
    if earlier:
        default_storage.delete(submission.path)
        return earlier, False
    logger.info("submission=%s accepted for %s, %d bytes", submission.id, board.slug, submission.size)
    return submission, True


def _earlier_or_slot(user: User, new: Submission) -> Submission | None:
    same = user.submissions.filter(board=new.board, sha256=new.sha256, misfit="").exclude(
        status__in=Submission.UNSCORED
    )
    if earlier := (same.filter(edition=new.edition) if new.edition else same).first():
        return earlier
    require_slot(user, new.board, timezone.now())
    return None


def wait_while(submission: Submission, statuses: Container[str], seconds: float) -> None:
    """Hold a request until the submission leaves `statuses`, so that its client hears at once."""
    started, status = time.monotonic(), submission.status
    while status in statuses and (waited := time.monotonic() - started) < min(seconds, LONGEST_WAIT):
        # Looking adds a few percent to any wait, however long.
        time.sleep(min(0.004 + waited / 40, 0.25))
        status = Submission.objects.filter(pk=submission.pk).values_list("status", flat=True).first() or ""
