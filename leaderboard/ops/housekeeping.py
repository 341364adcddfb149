"""Removing what nobody needs any more."""

import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.contrib.sessions.backends.db import SessionStore
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.text import slugify

from leaderboard.core.storage import stored_names
from leaderboard.models import Heartbeat, Submission, Task, TruthVersion

logger = logging.getLogger(__name__)

# A file is stored before its row is committed, so a young one is not yet an orphan.
GRACE = timedelta(days=1)
INCOMING_SECONDS = 3600
KEEP_TASKS = timedelta(days=7)


def tidy() -> None:
    """Do each chore, even if an earlier one fails."""
    for chore in (_delete_expired_rows, _delete_unscored_files, _delete_orphans, _discard_unfinished):
        try:
            chore(timezone.now())
        except Exception:
            logger.exception("housekeeping failed in %s", chore.__name__)
    clear_incoming()


def _delete_expired_rows(now: datetime) -> None:
    SessionStore.clear_expired()
    Task.objects.filter(finished__lt=now - KEEP_TASKS).delete()
    Heartbeat.objects.filter(seen__lt=now - GRACE).delete()


def _delete_unscored_files(now: datetime) -> None:
    uploads = set(stored_names("uploads"))
    expired = Submission.objects.filter(
        status__in=Submission.UNSCORED, finished__lt=now - timedelta(days=settings.KEEP_REJECTED_DAYS)
    )
    for submission in expired.only("id").iterator():
        if submission.path in uploads:
            default_storage.delete(submission.path)
            logger.info("submission=%s was not scored, and its file is now deleted", submission.id)


def _delete_orphans(now: datetime) -> None:
    _delete_older(stored_names("staged"), now - GRACE)
    # Another database's files would all look like orphans.
    if stored_names("databases") == [storage_mark()]:
        stored = {*stored_names("uploads"), *stored_names("truth")}
        _delete_older(stored - files_of(Submission.objects.all()), now - GRACE)


def _discard_unfinished(now: datetime) -> None:
    for folder in ("staged", "truth", "uploads"):
        default_storage.discard_unfinished(folder, now - GRACE)  # type: ignore[attr-defined]


def files_of(submissions: QuerySet[Submission]) -> set[str]:
    """The stored names of these submissions, and of all truth."""
    truth = {version.path for version in TruthVersion.objects.only("sha256")}
    return truth | {submission.path for submission in submissions.only("id").iterator()}


def _delete_older(names: Iterable[str], moment: datetime) -> None:
    for name in names:
        with suppress(FileNotFoundError):
            if default_storage.get_modified_time(name) < moment:
                default_storage.delete(name)
                logger.info("deleted %s, which nothing refers to", name)


def clear_incoming() -> None:
    """Remove this machine's leftovers of uploads whose process was killed."""
    for path in (settings.DATA_DIR / "incoming").iterdir():
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - INCOMING_SECONDS:
                path.unlink()


def storage_mark() -> str:
    """The file by which this database says that it uses the storage."""
    made = MigrationRecorder.Migration.objects.earliest("id").applied
    # A copy of a database was made at the same moment, but is somewhere else.
    database = connection.settings_dict
    place = slugify(f"{database['HOST']} {database['PORT']} {Path(database['NAME']).stem}")
    return f"databases/{made:%Y-%m-%dT%H-%M-%S-%f}-{place}"


def mark_storage() -> None:
    if not default_storage.exists(mark := storage_mark()):
        default_storage.save(mark, ContentFile(b"A database made at this time keeps its files here.\n"))
