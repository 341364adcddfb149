"""One job, from its stored file to its one outcome."""

import io
import logging
from contextlib import suppress
from datetime import timedelta
from functools import partial
from pathlib import Path

import numpy as np
from django.conf import settings
from django.db import InterfaceError, OperationalError, connection, transaction
from django.utils import timezone

import scoring
from leaderboard.core.disclosure import listed_part, private_part
from leaderboard.core.logs import kind_and_place
from leaderboard.core.storage import StorageUnavailable, local_copy
from leaderboard.core.truth_store import load_truth
from leaderboard.models import Edition, Job, Part, Submission, TruthVersion
from scoring.benchmarks.model import Catalog
from scoring.errors import PredictionError, UnclearEdition
from scoring.reading import read_predictions

from . import jobs, leases, presence
from .edition_check import require_clear_edition

logger = logging.getLogger(__name__)

# For this long after an upload, a try that fails for want of storage or database is not counted.
OUTAGE_PATIENCE = timedelta(hours=1)
OUTAGES = (StorageUnavailable, OperationalError, InterfaceError)
GAVE_UP = (
    "Scoring broke off every time we tried: the file may need more time or memory than a job is given, or "
    "the fault may be ours. It did not count against your quota. A .npy file is the lightest to read."
)
OUT_OF_MEMORY = (
    "The file needs more than the {:,} MB of memory that a job is given. It did not count against your "
    "quota. Save a matrix as float32 in a .npy file, or list fewer words for each image."
)


def run(job: Job) -> None:
    try:
        _attempt(job)
    except Exception as error:
        logger.error(
            "submission=%s try %d broke with %s", job.submission_id, job.tries, kind_and_place(error)
        )
        # If even this fails, the lease runs out.
        with suppress(OperationalError, InterfaceError):
            if not connection.in_atomic_block:
                connection.close()
            blameless = isinstance(error, OUTAGES) and _outlasts_outage(job)
            leases.release(leases.held(job), job.tries, blameless=blameless)


def end_out_of_memory() -> None:
    """End the uploads whose process was killed for its memory, as each further try would kill another.

    Earlier jobs' leftovers may have tipped the scale, so a file that cannot be sent again keeps its tries.
    """
    for job in Job.objects.filter(worker__in=presence.take_out_of_memory()):
        if not _is_irreplaceable(job):
            _end_without_result(job, Submission.Status.FAILED, OUT_OF_MEMORY.format(settings.JOB_MEGABYTES))


def _is_irreplaceable(job: Job) -> bool:
    """Nobody could upload a stored file again for its rescoring, or a challenge's after the closing time."""
    return bool(job.rescore_truth_id) or job.submission.board.is_running


def _outlasts_outage(job: Job) -> bool:
    return timezone.now() - job.submission.created < OUTAGE_PATIENCE or _is_irreplaceable(job)


def _attempt(job: Job) -> None:
    if job.tries > settings.JOB_TRIES:
        _end_without_result(job, Submission.Status.FAILED, GAVE_UP)
        return
    try:
        with leases.keeping_lease(job), local_copy(job.submission.path) as path:
            truth, results = _score(job, path)
            # The owner sees the score while what intervals need is still being computed.
            if not job.rescore_truth and not all(result.units_are_ready for result in results.values()):
                with transaction.atomic():
                    if leases.held(job).select_for_update().first():
                        _store(job, truth, results, dict.fromkeys(results, b""))
            statistics = {part: _packed(result.units) for part, result in results.items()}
    except PredictionError as error:
        _end_without_result(job, Submission.Status.REJECTED, str(error), isinstance(error, UnclearEdition))
        return
    with transaction.atomic():
        if jobs.finish(job):
            _store(job, truth, results, statistics)


def _candidates(job: Job) -> list[TruthVersion]:
    """The truths that the file may be meant for."""
    if job.rescore_truth:
        return [job.rescore_truth]
    editions = Edition.objects.with_truth().filter(board=job.submission.board_id)
    if job.submission.edition_id:
        editions = editions.filter(pk=job.submission.edition_id)
    # An upload that was accepted is scored, even if every edition has been closed since.
    return [edition.current for edition in [each for each in editions if each.is_open] or editions]


def _positions(job: Job) -> Catalog | None:
    """What a stored file's nameless rows and columns meant when it was uploaded."""
    if not job.rescore_truth:
        return None
    first = job.submission.evaluations.only("truth").earliest("pk").truth
    return job.submission.board.protocol.catalog(load_truth(first))


def _score(job: Job, path: Path) -> tuple[TruthVersion, dict[str, scoring.Result]]:
    """The truth that the file is for, and a result for each of its parts."""
    submission, protocol = job.submission, job.submission.board.protocol
    benchmarks = {truth: load_truth(truth) for truth in _candidates(job)}
    truths = {protocol.catalog(benchmark): truth for truth, benchmark in benchmarks.items()}
    memory = settings.JOB_MEGABYTES * 2**20
    predictions = read_predictions(path, *truths, positions=_positions(job), memory=memory)
    truth = truths[predictions.catalog]
    score = partial(
        scoring.score, benchmarks[truth], predictions, protocol.key, threshold=submission.threshold
    )
    parts = [Part.FEEDBACK, Part.HELD_BACK] if truth.feedback_images else [Part.WHOLE]
    results: dict[str, scoring.Result] = {part: score(part=part) for part in parts}
    require_clear_edition(predictions, results[parts[0]], truths)
    return truth, results


def _packed(statistics: dict[str, np.ndarray]) -> bytes:
    np.savez(file := io.BytesIO(), allow_pickle=False, **statistics)
    return file.getvalue()


def _store(
    job: Job, truth: TruthVersion, results: dict[str, scoring.Result], statistics: dict[str, bytes]
) -> None:
    """Save an evaluation for each part. Those that are there already only get their statistics."""
    submission, saved = job.submission, {}
    for part, result in results.items():
        saved[part], _ = submission.evaluations.update_or_create(
            truth=truth,
            scorer_version=submission.board.protocol.version,
            part=part,
            defaults={"statistics": statistics[part]},
            create_defaults={
                "statistics": statistics[part],
                "sha256": submission.sha256,
                "threshold": result.threshold,
                "exact_metrics": result.metrics,
                "retrieval": None if truth.hidden else result.retrieval,
                "notices": result.notices,
                "short": result.short,
            },
        )
    if truth.feedback_images and not truth.gave_feedback:
        TruthVersion.objects.filter(pk=truth.pk).update(gave_feedback=True)
    _settle(
        job,
        Submission.Status.SCORED,
        edition=truth.edition_id,
        notices=results[listed_part(truth)].file_notices,
        evaluation=saved.get(private_part(truth)),
        listed_evaluation=saved[listed_part(truth)],
    )


@transaction.atomic
def _end_without_result(job: Job, status: str, error: str, needs_edition: bool = False) -> None:
    error = error.replace("\0", "")
    if job.rescore_truth:
        leases.held(job).update(error=error)
    elif jobs.finish(job):
        _settle(job, status, error=error, needs_edition=needs_edition)


def _settle(job: Job, status: str, **values: object) -> None:
    """Give a submission its outcome, unless it has one, as it does when it is being rescored."""
    pending = Submission.objects.filter(pk=job.submission_id, status__in=Submission.PENDING)
    if pending.update(status=status, finished=timezone.now(), **values):
        logger.info("submission=%s %s on try %d", job.submission_id, status, job.tries)
