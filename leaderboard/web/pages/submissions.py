"""The upload form, a submission's page, and the list of a user's submissions."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.paginator import Paginator
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt, csrf_protect

from leaderboard.core.disclosure import shown_evaluation
from leaderboard.core.errors import Refusal, invalid
from leaderboard.models import Submission
from leaderboard.reports.results import main_cell, own_result
from leaderboard.services import submissions
from leaderboard.services.queue import polling
from leaderboard.services.quota import allowances
from leaderboard.services.submissions import own_submissions
from leaderboard.web.forms.submissions import SubmitForm
from leaderboard.web.requests import SignedInRequest

# Most files are scored within this time, and their owners never see a waiting page.
FIRST_WAIT = 0.4


def _form_context(request: SignedInRequest, form: SubmitForm) -> dict[str, object]:
    quotas = allowances(request.user, form.open_boards, timezone.now())
    return {"form": form, "offers": [(board, quotas.get(board)) for board in form.open_boards]}


def _accept(request: SignedInRequest, form: SubmitForm) -> Submission:
    if not form.is_valid():
        raise invalid(form)
    submission, new = submissions.submit(request.user, **form.cleaned_data)
    if not new:
        messages.info(
            request, "You have uploaded this very file before. Here is its result, at no cost to your quota."
        )
    polling.wait_while(submission, Submission.PENDING, FIRST_WAIT)
    return submission


def _answer_to_script(request: SignedInRequest, submission: Submission) -> JsonResponse:
    """A score that is ready comes with its page, since loading that would take longer than scoring did."""
    answer = {"url": submission.get_absolute_url()}
    if request.user.submissions.filter(pk=submission.pk, status=Submission.Status.SCORED).exists():
        answer["page"] = submission_page(request, submission.pk).text
    return JsonResponse(answer)


# The CSRF check reads the whole upload, so it comes after the sign-in check.
@csrf_exempt
@login_required
@csrf_protect
@never_cache
def submit(request: SignedInRequest) -> HttpResponse:
    if request.method != "POST":
        return render(
            request, "submissions/submit.html", _form_context(request, SubmitForm(initial=request.GET.dict()))
        )
    form = SubmitForm(request.POST, request.FILES)
    if request.headers.get("Accept") == "application/json":
        return _answer_to_script(request, _accept(request, form))
    try:
        return redirect(_accept(request, form))
    except Refusal as refusal:
        context = {**_form_context(request, form), "refusal": refusal}
        return render(request, "submissions/submit.html", context, status=refusal.status)


@login_required
@never_cache
def submission_page(request: SignedInRequest, pk: UUID) -> HttpResponse:
    if (seen := request.GET.get("after")) in Submission.PENDING:
        polling.wait_while(get_object_or_404(request.user.submissions, pk=pk), [seen], polling.LONGEST_WAIT)
    submission = get_object_or_404(own_submissions(request.user), pk=pk)
    context: dict[str, object] = {"submission": submission, "board": submission.board}
    # A script that has been waiting gets the score first, and fetches the finer figures afterwards.
    context["brief"] = request.method == "POST" or bool(seen)
    if submission.status == Submission.Status.SCORED:
        context |= vars(own_result(submission))
    elif not submission.is_pending:
        typed = {name: getattr(submission, name) for name in ("method", "threshold")}
        edition = submission.edition.name if submission.edition else ""
        form = SubmitForm(initial={"board": submission.board.slug, "edition": edition, **typed})
        context |= _form_context(request, form)
    return render(request, "submissions/submission.html", context)


@login_required
@never_cache
def my_submissions(request: SignedInRequest) -> HttpResponse:
    page = Paginator(own_submissions(request.user), 50).get_page(request.GET.get("page"))
    shown = [(submission, shown_evaluation(submission)) for submission in page]
    lines = [
        (submission, evaluation, evaluation and main_cell(submission.board.protocol, evaluation))
        for submission, evaluation in shown
    ]
    proposals = request.user.entries.filter(submission=None).select_related("board").order_by("-id")
    finals = set(request.user.participations.filter(board__ranked=None).values_list("final", flat=True))
    context = {"page": page, "lines": lines, "proposals": proposals, "finals": finals}
    return render(request, "submissions/list.html", context)
