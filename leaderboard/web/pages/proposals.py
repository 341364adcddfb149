"""The page on which a researcher proposes a reported result."""

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from leaderboard.models import Board
from leaderboard.services.entries.owners import propose
from leaderboard.web.forms.papers import remark_on_paper
from leaderboard.web.forms.proposals import ProposalForm
from leaderboard.web.forms.refusals import attempt
from leaderboard.web.repeats import once
from leaderboard.web.requests import SignedInRequest


@login_required
@once
def propose_page(request: SignedInRequest, slug: str) -> HttpResponse:
    board = get_object_or_404(Board.objects.with_editions(), slug=slug)
    form = ProposalForm(board, request.POST or None)
    if entry := attempt(form, lambda **_: propose(board, request.user, form.details())):
        outcome = "It is in the table." if entry.is_listed else "Others see it once a curator approves it."
        messages.success(request, f"Thank you. {outcome}")
        remark_on_paper(request, form, entry)
        return redirect(entry)
    context = {"board": board, "form": form}
    return render(request, "literature/propose.html", context, status=422 if form.errors else 200)
