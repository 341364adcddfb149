from typing import Any
from uuid import UUID

from django.conf import settings
from django.shortcuts import get_object_or_404
from ninja import Query, Router, Status

from ..accounts.access import SignedInRequest
from ..disclosure import released_metrics
from ..entries import owning
from ..models import Submission
from ..refusals import invalid
from ..submissions import intake
from ..submissions.forms import SubmitForm
from ..submissions.results import own_submissions

router = Router(tags=["Submissions"])
WAIT = Query(
    0,
    ge=0,
    description=f"Hold the answer until the status is final, for {intake.LONGEST_WAIT} seconds at most.",
)


def _described(submission: Submission) -> dict[str, Any]:
    evaluation = submission.evaluation
    return {
        "id": submission.id,
        "url": settings.SITE_URL + submission.get_absolute_url(),
        "board": submission.board.slug,
        "protocol": submission.board.protocol_key,
        "edition": submission.edition.name if submission.edition else None,
        "method": submission.method,
        "status": submission.status,
        "metrics": released_metrics(evaluation) if evaluation else None,
        "notices": evaluation.notices if evaluation else [],
        "error": submission.error or None,
    }


@router.post("/submissions", response={202: dict}, url_name="submit")
def submit(request: SignedInRequest) -> Any:
    form = SubmitForm(request.POST, request.FILES)
    if not form.is_valid():
        raise invalid(form)
    submission, _ = intake.submit(request.user, **form.cleaned_data)
    return Status(202, _described(submission))


@router.get("/submissions/{id}")
def get_submission(request: SignedInRequest, id: UUID, wait: float = WAIT) -> Any:
    intake.wait_while(get_object_or_404(request.user.submissions, pk=id), Submission.PENDING, wait)
    return _described(get_object_or_404(own_submissions(request.user), pk=id))


@router.post("/submissions/{id}/publish")
def publish(request: SignedInRequest, id: UUID) -> Any:
    return {"id": owning.publish(get_object_or_404(request.user.submissions, pk=id), request.user, {}).pk}
