"""Uploading predictions, and reading their results."""

from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.shortcuts import get_object_or_404
from ninja import Field, File, Form, Query, Router, Schema, Status, UploadedFile

from leaderboard.core.disclosure import released_metrics, shown_evaluation, shown_notices
from leaderboard.core.errors import invalid
from leaderboard.models import Evaluation, Part, Submission
from leaderboard.services.queue import polling
from leaderboard.services.submissions import own_submissions, submit
from leaderboard.web.forms.submissions import SubmitForm
from leaderboard.web.requests import SignedInRequest

from .rows import Metrics
from .shapes import Paged, Paging, address, answers, paged

router = Router(tags=["Submissions"])


class Upload(Schema):
    board: str = Field(description="The board's slug.")
    method: str = Field(description="The method's name.")
    edition: str = Field("", description="Needed only where the file fits several.")
    threshold: str = Field(
        "",
        description="On a multilabel board, the score from which a word is predicted. By default it is 0.5 "
        "for scores between 0 and 1, and otherwise 0.",
    )


class Wait(Schema):
    wait: float = Field(
        0,
        ge=0,
        description=f"Hold the answer until the status is final, for up to {polling.LONGEST_WAIT} seconds.",
    )


class Receipt(Schema):
    sha256: str
    edition: str
    truth_version: str
    scorer_version: int
    scored_at: datetime


class SubmissionOut(Schema):
    id: UUID
    url: str
    board: str
    protocol: str
    edition: str | None
    method: str
    filename: str
    created: datetime
    status: Literal["queued", "scoring", "scored", "rejected", "failed"]
    metrics: Metrics | None = Field(
        description="To three decimals where the truth is hidden. Where it has no feedback part, they are "
        "null until the row is listed."
    )
    part: Part | None = Field(
        description="The test images that the metrics come from. Hidden truth gives those of its feedback "
        "part until the row is listed, and then those of its held-back part."
    )
    threshold: float | None = Field(description="The one that was used, or else the one that you gave.")
    notices: list[str]
    error: str | None = Field(description="Why it was rejected or failed, one line for each problem.")
    misfit: str | None = Field(description="Why a scored file no longer fits the board's truth.")
    receipt: Receipt | None
    entry: int | None = Field(description="Its entry's id, once published.")


class Submissions(Paged):
    submissions: list[SubmissionOut]


def receipt_json(evaluation: Evaluation) -> dict[str, Any]:
    return {
        "sha256": evaluation.sha256,
        "edition": evaluation.truth.edition.name,
        "truth_version": str(evaluation.truth),
        "scorer_version": evaluation.scorer_version,
        "scored_at": evaluation.created,
    }


def _submission_json(submission: Submission) -> dict[str, Any]:
    evaluation, entry = shown_evaluation(submission), getattr(submission, "entry", None)
    # A receipt holds no figure.
    scored = evaluation or submission.listed_evaluation
    return {
        **{name: getattr(submission, name) for name in ("id", "method", "filename", "created", "status")},
        "url": address(submission.get_absolute_url()),
        "board": submission.board.slug,
        "protocol": submission.board.protocol_key,
        "edition": submission.edition.name if submission.edition else None,
        "metrics": released_metrics(evaluation) if evaluation else None,
        "part": evaluation.part if evaluation else None,
        "threshold": scored.threshold if scored else submission.threshold,
        "notices": shown_notices(submission),
        "error": submission.error or None,
        "misfit": submission.rescore_error or None,
        "receipt": receipt_json(scored) if scored else None,
        "entry": entry.pk if entry else None,
    }


def _after_waiting(request: SignedInRequest, submission: Submission, wait: Wait) -> dict[str, Any]:
    polling.wait_while(submission, Submission.PENDING, wait.wait)
    return _submission_json(get_object_or_404(own_submissions(request.user), pk=submission.pk))


@router.post("/submissions", response=answers(SubmissionOut, 202), url_name="submit")
def upload_predictions(
    request: SignedInRequest, upload: Form[Upload], file: File[UploadedFile], wait: Query[Wait]
) -> Any:
    """Upload predictions. A file that you have uploaded before gets its earlier submission, at no cost."""
    form = SubmitForm(upload.model_dump(), {"file": file})
    if not form.is_valid():
        raise invalid(form)
    submission, _ = submit(request.user, **form.cleaned_data)
    return Status(202, _after_waiting(request, submission, wait))


@router.get("/submissions", response=answers(Submissions), url_name="submit")
def list_submissions(request: SignedInRequest, paging: Query[Paging]) -> Any:
    """Your submissions, the newest first."""
    submissions, facts = paged(request, own_submissions(request.user), paging)
    return {**facts, "submissions": [_submission_json(submission) for submission in submissions]}


@router.get("/submissions/{id}", response=answers(SubmissionOut))
def get_submission(request: SignedInRequest, id: UUID, wait: Query[Wait]) -> Any:
    """One of your submissions, and its result."""
    return _after_waiting(request, get_object_or_404(request.user.submissions, pk=id), wait)
