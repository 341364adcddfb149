"""The pages that explain: how to submit, and the literature."""

from collections import defaultdict

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from leaderboard.models import Board, Entry
from leaderboard.services.references import cited_publicly
from leaderboard.web.caching import cached_for_visitors


@require_safe
@cached_for_visitors
def references_page(request: HttpRequest) -> HttpResponse:
    page = Paginator(cited_publicly().order_by("-year", "key"), 100).get_page(request.GET.get("page"))
    citing = Entry.objects.listed().filter(anonymous=False).values_list("board", "ref", "src").distinct()
    cited_on = defaultdict(set)
    for board, ref, src in citing:
        for key in f"{ref} {src}".split():
            cited_on[key].add(board)
    boards = list(Board.objects.all())
    papers = [(paper, [board for board in boards if board.pk in cited_on[paper.key]]) for paper in page]
    return render(request, "guide/references.html", {"page": page, "papers": papers})
