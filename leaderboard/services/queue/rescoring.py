"""Moving an edition to new truth or a new scorer: rescore every stored file, then switch at once."""

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet, Subquery

from leaderboard.core.audit import change, change_entries, changing_tables
from leaderboard.core.disclosure import round_past_tables
from leaderboard.core.mail import notify
from leaderboard.models import Edition, Entry, Evaluation, Job, Submission, TruthVersion, User
from scoring.protocols import SCORER_VERSION

from . import jobs


def start(truth: TruthVersion, by: User | None, why: str) -> None:
    """Make `truth` its edition's next version, in place of any that was being prepared."""
    with changing_tables():
        edition = change(truth.edition, by, why, next_truth=truth)
        _jobs(edition).delete()
        advance(edition, by)


def catch_up() -> None:
    """Begin what a new scorer calls for, and finish what has no work left."""
    outdated = Edition.objects.with_truth().filter(next_truth=None).exclude(scorer_version=SCORER_VERSION)
    if outdated.exists():
        with changing_tables():
            for edition in outdated:
                start(edition.current, None, f"Scorer version {SCORER_VERSION}")
    for edition in Edition.objects.exclude(next_truth=None):
        if not _jobs(edition).filter(error="").exists():
            advance(edition)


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
        lacking = _scored(edition).filter(~Exists(_new_evaluation(edition)), job=None)
        Job.objects.bulk_create(
            Job(submission_id=pk, rescore_truth=edition.next_truth, due=created)
            for pk, created in lacking.values_list("pk", "created")
        )
        if _jobs(edition).filter(error="").exists():
            transaction.on_commit(jobs.wake)
        else:
            _switch(edition, by)


def _scored(edition: Edition) -> QuerySet[Submission]:
    return edition.submissions.filter(status=Submission.Status.SCORED)


def _jobs(edition: Edition) -> QuerySet[Job]:
    return Job.objects.filter(rescore_truth__edition=edition)


def _new_evaluation(edition: Edition) -> QuerySet[Evaluation]:
    return Evaluation.objects.filter(
        submission=OuterRef("pk"), truth=edition.next_truth, scorer_version=SCORER_VERSION
    )


def _switch(edition: Edition, by: User | None) -> None:
    new = _new_evaluation(edition)
    _scored(edition).filter(Exists(new)).update(
        evaluation=Subquery(new.values("pk")), listed_evaluation=Subquery(new.values("pk")), rescore_error=""
    )
    _record_rescore_errors(edition)
    why = f"Scored against truth version {edition.next_truth} with scorer version {SCORER_VERSION}"
    change(edition, by, why, truth=edition.next_truth, next_truth=None, scorer_version=SCORER_VERSION)
    entries = list(Entry.objects.filter(edition=edition).annotate(latest=F("submission__evaluation")))
    for entry in entries:
        entry.evaluation_id = entry.latest
    change_entries(entries, by, why, ["evaluation"])
    round_past_tables(edition)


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
