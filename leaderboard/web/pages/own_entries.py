from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from leaderboard.models import Entry
from leaderboard.reports.table import address_in_table
from leaderboard.services import entries
from leaderboard.services.submissions import own_submissions
from leaderboard.web.forms.entries import DetailsForm, current_details
from leaderboard.web.forms.papers import offer_duplicate
from leaderboard.web.forms.proposals import ProposalForm, edit_form
from leaderboard.web.requests import SignedInRequest


def _details_page(
    request: SignedInRequest, form: DetailsForm, entry: Entry | None, **context: object
) -> HttpResponse:
    template = "literature/propose.html" if isinstance(form, ProposalForm) else "entries/details.html"
    context |= {"form": form, "entry": entry}
    return render(request, template, context, status=422 if form.errors else 200)


@login_required
def publish(request: SignedInRequest, pk: UUID) -> HttpResponse:
    submission = get_object_or_404(own_submissions(request.user).exclude(evaluation=None), pk=pk)
    entry = getattr(submission, "entry", None)
    authors = request.user.entries.order_by("id").values_list("authors", flat=True).last()
    initial = current_details(entry) if entry else {"method": submission.method, "authors": authors}
    form = DetailsForm(request.POST or None, initial=initial, entry=entry)
    if not form.is_valid():
        return _details_page(request, form, entry, board=submission.board, adding=True)
    entry = entries.publish(submission, request.user, form.details())
    if entry.stale:
        messages.success(request, "Added. It will show as soon as the table has been rescored.")
    elif entry.state == Entry.State.WAITING:
        messages.success(request, "Added. Only you see the row until a curator approves it.")
    else:
        messages.success(request, "Added to the table.")
    offer_duplicate(request, entry)
    return redirect(address_in_table(entry, request.user))


@login_required
def edit(request: SignedInRequest, pk: int) -> HttpResponse:
    entry = get_object_or_404(request.user.entries, pk=pk)
    form = edit_form(entry, request.POST or None)
    if not form.is_valid():
        return _details_page(request, form, entry, board=entry.board)
    entry = entries.revise(entry, request.user, form.details())
    waits = entry.proposed or entry.state == Entry.State.WAITING
    messages.success(request, "Saved. The new text shows once a curator approves it." if waits else "Saved.")
    if form.reference:
        offer_duplicate(request, entry)
    return redirect(entry)


@login_required
@require_POST
def withdraw(request: SignedInRequest, pk: int) -> HttpResponse:
    entry = entries.withdraw(get_object_or_404(request.user.entries, pk=pk), request.user)
    messages.success(request, "Withdrawn from the table.")
    return redirect(entry.submission or entry)


@login_required
@require_POST
def reveal(request: SignedInRequest, pk: int) -> HttpResponse:
    entry = entries.revise(get_object_or_404(request.user.entries, pk=pk), request.user, {"anonymous": False})
    messages.success(request, "The entry now shows your name, paper and code link.")
    return redirect(entry)
