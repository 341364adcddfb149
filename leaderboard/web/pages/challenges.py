"""A challenge's rules, the choice of a final entry, and the final ranking."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.contrib.auth.views import redirect_to_login
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST, require_safe

from leaderboard.reports.exports.options import read_options
from leaderboard.reports.ranking import Ranking
from leaderboard.reports.tables.page import PAGE_SIZE
from leaderboard.reports.tables.query import TableQuery
from leaderboard.reports.tables.rows import rows_for
from leaderboard.services.challenges import participants
from leaderboard.web.caching import cached_for_visitors
from leaderboard.web.forms.challenges import JoinForm
from leaderboard.web.forms.refusals import attempt
from leaderboard.web.requests import SignedInRequest, challenge_or_404

from .exports import sheet_response


def rules(request: HttpRequest, slug: str) -> HttpResponse:
    board, user = challenge_or_404(slug), request.user
    form = JoinForm(request.POST if request.method == "POST" else None)
    if form.is_bound and not user.is_authenticated:
        return redirect_to_login(request.path)
    if user.is_authenticated and attempt(form, lambda name, accept: participants.join(user, board, name)):
        messages.success(request, f"You take part in {board}.")
        return redirect(f"{reverse('submit')}?board={board.slug}")
    context = {
        "board": board,
        "form": form,
        "metric": board.protocol.main,
        "participant": user.is_authenticated and participants.participant_of(user, board),
        "is_over": board.is_over(timezone.now()),
    }
    return render(request, "challenges/rules.html", context, status=422 if form.errors else 200)


@login_required
@require_POST
def choose_final(request: SignedInRequest, pk: UUID) -> HttpResponse:
    submission = get_object_or_404(request.user.submissions, pk=pk)
    if "best" in request.POST:
        participants.drop_final(submission, request.user)
        messages.success(request, "Your choice of a final entry is taken back.")
    else:
        participants.choose_final(submission, request.user)
        messages.success(request, "This is your final entry. You can choose another until the closing time.")
    return redirect(submission)


@require_safe
@cached_for_visitors
def ranking_page(request: HttpRequest, slug: str) -> HttpResponse:
    board = challenge_or_404(slug)
    ranking = Ranking(board, request.GET.get("as_of"))
    others = TableQuery(board, request.user).entries().listed().filter(placing=None)
    page = Paginator(ranking.numbers, PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "board": board,
        "ranking": ranking,
        "page": page,
        "places": ranking.places(page),
        "others": [] if ranking.is_past else rows_for(others[:PAGE_SIZE], board.protocol),
        "others_count": others.count,
    }
    return render(request, "challenges/ranking.html", context)


@require_safe
@cached_for_visitors
def export_ranking(request: HttpRequest, slug: str, extension: str) -> HttpResponse:
    return _export(request, slug, extension, contacts=False)


@require_safe
def export_contacts(request: HttpRequest, slug: str) -> HttpResponse:
    """Served under the admin, to curators alone."""
    return _export(request, slug, "csv", contacts=True)


def _export(request: HttpRequest, slug: str, extension: str, *, contacts: bool) -> HttpResponse:
    ranking = Ranking(challenge_or_404(slug), request.GET.get("as_of"))
    return sheet_response(
        ranking.sheet(read_options(request.GET, ranking.board.protocol), contacts=contacts), extension
    )
