"""Moving an edition to new truth or a new scorer: rescore every stored file, then switch at once."""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet, Subquery

from leaderboard.core.audit import change, changing_tables, recording
from leaderboard.core.background import wake
from leaderboard.core.disclosure import listed_part, private_part
from leaderboard.core.mail import notify
from leaderboard.models import Edition, Entry, Evaluation, Job, Part, Submission, TruthVersion, User
from leaderboard.services import lifecycle
from leaderboard.services.lifecycle import Transition


def start(truth: TruthVersion, by: User | None, why: str) -> None:
    """Make `truth` its edition's next version, in place of any that was being prepared."""
    with changing_tables():
        edition = change(truth.edition, by, why, next_truth=truth)
        _jobs(edition).delete()
        advance(edition, by)


def catch_up() -> None:
    """Begin what a new version of a protocol calls for, and finish what has no work left."""
    for edition in _outdated():
        with changing_tables():
            if edition in _outdated():
                edition.refresh_from_db()
                start(edition.current, None, f"Scorer version {edition.board.protocol.version}")
    for edition in Edition.objects.exclude(next_truth=None):
        if not _jobs(edition).filter(error="").exists() and not awaited_uploads(edition).exists():
            advance(edition)


def _outdated() -> list[Edition]:
    settled = Edition.objects.with_truth().filter(next_truth=None)
    return [edition for edition in settled if edition.scorer_version != edition.board.protocol.version]


def awaited_uploads(edition: Edition) -> QuerySet[Submission]:
    """Uploads that may be for this edition and whose first job has not ended.

    Its truth does not change before they are, since it says what their nameless rows and columns mean.
    """
    pending = Submission.objects.filter(job__isnull=False, job__rescore_truth=None)
    return pending.filter(Q(edition=edition) | Q(edition=None), board=edition.board_id)


def progress(edition: Edition) -> tuple[int, int]:
    """How many stored files have been rescored, out of how many."""
    total = _scored(edition).count()
    return total - _jobs(edition).filter(error="").count(), total


def advance(edition: Edition, by: User | None = None) -> None:
    """Queue the files that still lack a new evaluation or, if there are none, switch the table."""
    with changing_tables():
        edition = Edition.objects.select_for_update(no_key=True).get(pk=edition.pk)
        if not edition.next_truth:
            return
        # Asked first, so that an upload that is scored meanwhile is in one of the two.
        uploads_wait = bool(edition.truth_id) and awaited_uploads(edition).exists()
        lacking = _scored(edition).filter(~Exists(_new_evaluation(edition)), job=None)
        Job.objects.bulk_create(
            Job(submission_id=pk, rescore_truth=edition.next_truth, due=created)
            for pk, created in lacking.values_list("pk", "created")
        )
        if _jobs(edition).filter(error="").exists():
            transaction.on_commit(wake)
        elif not uploads_wait:
            _switch(edition, by)


def _scored(edition: Edition) -> QuerySet[Submission]:
    return edition.submissions.filter(status=Submission.Status.SCORED)


def _jobs(edition: Edition) -> QuerySet[Job]:
    return Job.objects.filter(rescore_truth__edition=edition)


def _new_evaluation(edition: Edition) -> QuerySet[Evaluation]:
    return Evaluation.objects.filter(
        submission=OuterRef("pk"), truth=edition.next_truth, scorer_version=edition.board.protocol.version
    )


def _switch(edition: Edition, by: User | None) -> None:
    truth, version = edition.latest, edition.board.protocol.version
    _point_to_new_evaluations(edition)
    _record_rescore_errors(edition)
    why = f"Scored against truth version {truth} with scorer version {version}"
    with recording(Transition.RESCORE.label, by, why):
        change(edition, by, why, truth=truth, next_truth=None, scorer_version=version)
        lifecycle.apply(Transition.RESCORE, Entry.objects.filter(edition=edition), by, why)


def _point_to_new_evaluations(edition: Edition) -> None:
    truth, new = edition.latest, _new_evaluation(edition)
    rescored = _scored(edition).filter(Exists(new))
    listed = Subquery(new.filter(part=listed_part(truth)).values("pk"))
    rescored.update(listed_evaluation=listed, rescore_error="")
    if part := private_part(truth):
        rescored.update(evaluation=Subquery(new.filter(part=part).values("pk")))
    else:
        # What an owner has seen stays shown. It is brought up to date only if the labels are the same.
        seen = rescored.filter(
            evaluation__part=Part.WHOLE, evaluation__truth__labels_sha256=truth.labels_sha256
        )
        seen.update(evaluation=listed)


def _record_rescore_errors(edition: Edition) -> None:
    """The jobs that are left ended in an error: their files keep the old evaluation and leave the table."""
    newly = []
    for job in _jobs(edition).select_related("submission__owner"):
        submission = job.submission
        if not submission.rescore_error:
            newly.append(submission)
        submission.rescore_error = job.error
        submission.save(update_fields=["rescore_error"])
    _jobs(edition).delete()
    subject = f"Files no longer fit {edition.board}"
    for owner in {submission.owner for submission in newly if submission.owner}:
        own = [submission for submission in newly if submission.owner == owner]
        notify([owner], subject, "rescore_error_owner", edition=edition, submissions=own)
    if newly:
        notify(User.objects.curators(), subject, "rescore_error_curators", edition=edition, submissions=newly)
