"""The one place that decides which of an evaluation's figures may leave the server.

The promise is that, until a row is listed, nothing shown to its owner or a visitor depends on a held-back
label. So `Submission.evaluation` never holds such figures, and only `row_evaluation_id` lets them out.

Per-word figures locate hidden labels, and so would many digits of an aggregate. For hidden truth, only the
board's metrics get out, rounded, and tables are ordered by those rounded values.
"""

import io
import time
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from django.db.models.functions import Now

from leaderboard.models import Entry, Evaluation, Job, Part, Placing, Submission, TruthVersion
from scoring.metrics.chance import PUBLISHED_DECIMALS
from scoring.uncertainty import Difference, paired_test

from .memo import Memo
from .pool import give_back_connection

# The notice about chance compares at this precision too, or it would tell more than the metrics do.
HIDDEN_DECIMALS = PUBLISHED_DECIMALS
STATISTICS_SECONDS = 10

PART_SENTENCES: dict[str, str] = {
    Part.WHOLE: "These figures come from all the test images.",
    Part.FEEDBACK: "These figures come from the feedback part, a secret sample of the test images that is "
    "for trying things out. The final figures come from the other images, and will differ.",
    Part.HELD_BACK: "These figures come from the held-back part: the test images on which nobody sees a "
    "score before the row is listed.",
}
# The whole test set goes without saying.
PART_NAMES: dict[str, str] = {part: str(part.label) for part in (Part.FEEDBACK, Part.HELD_BACK)}
NO_FIGURES_YET = (
    "The test labels are hidden and there is no feedback part, so the figures appear once the row is listed "
    "or, in a challenge, at the closing time."
)


_TESTED = Memo[dict[str, Difference | None]]("comparisons", kept=2000)


@dataclass(frozen=True)
class Detail:
    statistics: dict[str, np.ndarray]
    retrieval: list[dict[str, Any]] | None


@dataclass(frozen=True)
class Verdict:
    significant: bool
    p_value: float | None


def private_part(truth: TruthVersion) -> str:
    """The part whose figures an owner sees before listing; empty if there is none."""
    if not truth.hidden:
        return Part.WHOLE
    return Part.FEEDBACK if truth.feedback_images else ""


def listed_part(truth: TruthVersion) -> str:
    """The part whose figures a listed row shows."""
    return Part.HELD_BACK if truth.feedback_images else Part.WHOLE


def row_evaluation_id(submission: Submission, *, listed: bool) -> int | None:
    """The evaluation behind an entry's row. One that is not listed has only what its owner may see."""
    return submission.listed_evaluation_id if listed else submission.evaluation_id


def shown_evaluation(submission: Submission) -> Evaluation | None:
    """What the owner sees of a submission now: its listed row's figures, or else its private ones."""
    entry = getattr(submission, "entry", None)
    if entry and entry.is_listed and entry.evaluation_id == submission.listed_evaluation_id:
        return submission.listed_evaluation
    return submission.evaluation


def shown_notices(submission: Submission) -> list[str]:
    """Without figures, only the remarks on the file itself: one on chance would speak of the labels."""
    evaluation = shown_evaluation(submission)
    return evaluation.notices if evaluation else submission.notices


def part_sentence(part: str | None) -> str:
    """Where figures come from, in words for a newcomer. No part means a scored file with no figures yet."""
    return PART_SENTENCES[part] if part else NO_FIGURES_YET


def part_explained(part: str) -> str:
    return f"{PART_NAMES[part].capitalize()}: {part_sentence(part)}"


def released_metrics(evaluation: Evaluation) -> dict[str, float | None]:
    metrics = evaluation.exact_metrics
    return _rounded(metrics) if evaluation.truth.hidden else metrics


def _rounded(metrics: dict[str, float | None]) -> dict[str, float | None]:
    return {key: None if value is None else round(value, HIDDEN_DECIMALS) for key, value in metrics.items()}


def released_detail(evaluation: Evaluation) -> Detail | None:
    """What lies beneath the metrics, where the truth is public."""
    if evaluation.truth.hidden or not _has_statistics(evaluation):
        return None
    return Detail(_statistics(evaluation), evaluation.retrieval)


def released_verdicts(
    protocol_key: str, evaluations: Sequence[Evaluation]
) -> dict[tuple[int, int], dict[str, Verdict]]:
    """The paired test of each metric, for each pair that may have one, keyed by their ids in the given order.

    A private result could probe hidden truth unseen, so there both must be listed, and p stays here.
    """
    listed = set(
        Entry.objects.listed().filter(evaluation__in=evaluations).values_list("evaluation", flat=True)
    )
    # A challenge's final ranking keeps its evaluations when the truth changes.
    listed |= set(Placing.objects.filter(evaluation__in=evaluations).values_list("evaluation", flat=True))
    testable = [it for it in evaluations if (it.pk in listed or not it.truth.hidden) and _has_statistics(it)]
    return {
        (a.pk, b.pk): {
            key: Verdict(test.significant, None if a.truth.hidden else test.p_value)
            for key, test in _paired_test(protocol_key, a, b).items()
            if test
        }
        for a, b in combinations(testable, 2)
        if (a.truth_id, a.part) == (b.truth_id, b.part)
    }


def _paired_test(protocol_key: str, a: Evaluation, b: Evaluation) -> dict[str, Difference | None]:
    """Its p-values are the same for either order of the two, so one test serves both."""
    inputs = [protocol_key.encode(), *sorted(bytes(it.statistics) for it in (a, b))]
    return _TESTED.get(inputs, lambda: paired_test(protocol_key, _statistics(a), _statistics(b)))


def _has_statistics(evaluation: Evaluation) -> bool:
    """Waits for them while the job that has just stored the score is still at work."""
    deadline = time.monotonic() + STATISTICS_SECONDS
    at_work = Job.objects.filter(submission=evaluation.submission_id, lease_until__gt=Now()).exclude(
        worker=""
    )
    while not evaluation.statistics:
        # Asked before the statistics are read, since the job ends as it stores them.
        will_come = at_work.exists() and time.monotonic() < deadline
        evaluation.refresh_from_db(fields=["statistics"])
        if evaluation.statistics or not will_come:
            break
        give_back_connection()
        time.sleep(0.02)
    return bool(evaluation.statistics)


def _statistics(evaluation: Evaluation) -> dict[str, np.ndarray]:
    return dict(np.load(io.BytesIO(evaluation.statistics)))
