"""One job, from its stored file to its one outcome."""

import io
import logging
import traceback
from contextlib import suppress
from datetime import timedelta

import numpy as np
from django.conf import settings
from django.db import InterfaceError, OperationalError, connection, transaction
from django.utils import timezone

import scoring
from leaderboard.core.storage import StorageUnavailable, local_copy
from leaderboard.core.truth_store import load_truth
from leaderboard.models import Edition, Evaluation, Job, Submission, TruthVersion
from scoring.errors import PredictionError, UnclearEdition
from scoring.protocols import SCORER_VERSION
from scoring.reading import read_predictions

from . import jobs

logger = logging.getLogger(__name__)

# For this long after an upload, a try that fails for want of storage or database is not counted.
OUTAGE_PATIENCE = timedelta(hours=1)
OUTAGES = (StorageUnavailable, OperationalError, InterfaceError)
GAVE_UP = (
    "Scoring broke off every time we tried: the file may need more time or memory than a job is given, or "
    "the fault may be ours. It did not count against your quota. A .npy file is the lightest to read."
)


def run(job: Job) -> None:
    try:
        _attempt(job)
    except Exception as error:
        # Only the kind of error and its place are logged: its text could quote hidden labels.
        place = "".join(traceback.format_tb(error.__traceback__))
        logger.error(
            "submission=%s try %d broke with %r\n%s", job.submission_id, job.tries, type(error), place
        )
        patient = job.rescore_truth or timezone.now() - job.submission.created < OUTAGE_PATIENCE
        # If even this fails, the lease runs out.
        with suppress(OperationalError, InterfaceError):
            if not connection.in_atomic_block:
                connection.close()
            jobs.release(jobs.held(job), job.tries, blameless=isinstance(error, OUTAGES) and bool(patient))


def _attempt(job: Job) -> None:
    if job.tries > settings.JOB_TRIES:
        _end_without_result(job, Submission.Status.FAILED, GAVE_UP)
        return
    try:
        with jobs.keeping_lease(job):
            evaluation = _evaluate(job.submission, _candidates(job))
    except UnclearEdition:
        message = (
            "The file fits more than one edition of this benchmark. Choose the edition and upload it again."
        )
        _end_without_result(job, Submission.Status.REJECTED, message, needs_edition=True)
    except PredictionError as error:
        _end_without_result(job, Submission.Status.REJECTED, str(error))
    else:
        _end_with(job, evaluation)


def _candidates(job: Job) -> list[TruthVersion]:
    if job.rescore_truth:
        return [job.rescore_truth]
    editions = Edition.objects.with_truth().filter(board=job.submission.board_id)
    return [edition.current for edition in editions if job.submission.edition_id in (None, edition.pk)]


def _evaluate(submission: Submission, truths: list[TruthVersion]) -> Evaluation:
    protocol = submission.board.protocol_key
    catalogs = [load_truth(truth).catalog(protocol) for truth in truths]
    with local_copy(submission.path) as path:
        predictions = read_predictions(path, *catalogs)
        truth = truths[catalogs.index(predictions.catalog)]
        result = scoring.score(load_truth(truth), predictions, protocol)
        np.savez(statistics := io.BytesIO(), allow_pickle=False, **result.units)
        return Evaluation(
            submission=submission,
            truth=truth,
            scorer_version=SCORER_VERSION,
            sha256=submission.sha256,
            exact_metrics=result.metrics,
            retrieval=None if truth.hidden else result.retrieval,
            statistics=statistics.getvalue(),
            notices=result.notices,
            short=result.short,
        )


@transaction.atomic
def _end_with(job: Job, evaluation: Evaluation) -> None:
    # The lock keeps a table from switching to new truth between this check and the commit.
    edition = Edition.objects.select_for_update(no_key=True).get(pk=evaluation.truth.edition_id)
    if not job.rescore_truth and edition.truth_id != evaluation.truth_id:
        jobs.release(jobs.held(job), blameless=True)
        return
    if not jobs.finish(job):
        return
    evaluation.save()
    if not job.rescore_truth:
        _settle(
            job,
            Submission.Status.SCORED,
            evaluation=evaluation,
            listed_evaluation=evaluation,
            edition=edition,
        )


@transaction.atomic
def _end_without_result(job: Job, status: str, error: str, needs_edition: bool = False) -> None:
    error = error.replace("\0", "")
    if job.rescore_truth:
        jobs.held(job).update(error=error)
    elif jobs.finish(job):
        _settle(job, status, error=error, needs_edition=needs_edition)


def _settle(job: Job, status: str, **values: object) -> None:
    Submission.objects.filter(pk=job.submission_id).update(status=status, finished=timezone.now(), **values)
    logger.info("submission=%s %s on try %d", job.submission_id, status, job.tries)
