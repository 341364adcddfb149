"""The pages on which an owner adds, edits and withdraws an entry."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from leaderboard.models import Entry, Submission
from leaderboard.reports.tables.page import address_in_table
from leaderboard.services.entries import listing_quota, owners
from leaderboard.web.forms.entries import DetailsForm, current_details
from leaderboard.web.forms.papers import remark_on_paper
from leaderboard.web.forms.proposals import ProposalForm, edit_form
from leaderboard.web.forms.refusals import attempt
from leaderboard.web.repeats import once
from leaderboard.web.requests import SignedInRequest


def _details_page(request: SignedInRequest, form: DetailsForm, **context: object) -> HttpResponse:
    template = "literature/propose.html" if isinstance(form, ProposalForm) else "entries/details.html"
    context |= {"form": form, "entry": form.entry}
    return render(request, template, context, status=422 if form.errors else 200)


def _listing_terms(submission: Submission) -> dict[str, object]:
    """What the owner should know before listing a result on hidden truth."""
    entry = owners.entry_for(submission)
    if not (entry.owner and listing_quota.applies_to(submission)) or entry.first_listed:
        return {}
    return {
        "scarce": True,
        "listings_left": listing_quota.listings_left(entry.owner, entry.board, timezone.now()),
    }


@login_required
@once
def publish(request: SignedInRequest, pk: UUID) -> HttpResponse:
    submission = get_object_or_404(request.user.submissions, pk=pk, status=Submission.Status.SCORED)
    entry = getattr(submission, "entry", None)
    authors = request.user.entries.order_by("id").values_list("authors", flat=True).last()
    initial = current_details(entry) if entry else {"method": submission.method, "authors": authors}
    form = DetailsForm(request.POST or None, initial=initial, entry=entry)
    if not (entry := attempt(form, lambda **_: owners.publish(submission, request.user, form.details()))):
        return _details_page(request, form, board=submission.board, adding=True, **_listing_terms(submission))
    if entry.stale:
        messages.success(request, "Added. It will show as soon as the table has been rescored.")
    elif entry.state == Entry.State.WAITING:
        messages.success(request, "Added. Only you see the row until a curator approves it.")
    else:
        messages.success(request, "Added to the table.")
    remark_on_paper(request, form, entry)
    return redirect(address_in_table(entry, request.user))


@login_required
@once
def edit(request: SignedInRequest, pk: int) -> HttpResponse:
    entry = get_object_or_404(request.user.entries, pk=pk)
    form = edit_form(entry, request.POST or None)
    if not attempt(form, lambda **_: owners.revise(entry, request.user, form.details())):
        return _details_page(request, form, board=entry.board)
    waits = entry.proposed or entry.state == Entry.State.WAITING
    messages.success(request, "Saved. The new text shows once a curator approves it." if waits else "Saved.")
    if form.reference:
        remark_on_paper(request, form, entry)
    return redirect(entry)


@login_required
@require_POST
def withdraw(request: SignedInRequest, pk: int) -> HttpResponse:
    entry = owners.withdraw(get_object_or_404(request.user.entries, pk=pk), request.user)
    kept = " Your waiting edit is kept, for when you add it again." if entry.proposed else ""
    messages.success(request, f"Withdrawn from the table.{kept}")
    return redirect(entry.submission or entry)


@login_required
@require_POST
def reveal(request: SignedInRequest, pk: int) -> HttpResponse:
    entry = owners.revise(get_object_or_404(request.user.entries, pk=pk), request.user, {"anonymous": False})
    messages.success(request, "The entry now shows your name, paper and code link.")
    return redirect(entry)


@login_required
@require_POST
def offer_again(request: SignedInRequest, pk: int) -> HttpResponse:
    entry = owners.offer_again(get_object_or_404(request.user.entries, pk=pk), request.user)
    messages.success(request, f"It is {entry.get_state_display()} again.")
    return redirect(entry)
