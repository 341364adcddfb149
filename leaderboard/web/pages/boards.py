from typing import Any

from django.db.models import Count, F, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from leaderboard.models import Board, Entry
from leaderboard.reports.rows import metric_groups, rows_by_id
from leaderboard.reports.table import table_page
from leaderboard.reports.table_query import TableQuery
from leaderboard.services.references import by_key
from leaderboard.web.caching import cached_for_visitors
from scoring.protocols import PROTOCOLS


@require_safe
@cached_for_visitors
def home(request: HttpRequest) -> HttpResponse:
    listed = Entry.objects.listed()
    ranked = (
        listed.filter(board=OuterRef("pk")).exclude(main_figure=None).order_by(F("main_figure").desc(), "id")
    )
    boards: list[Any] = list(Board.objects.with_editions().annotate(leader=Subquery(ranked.values("pk")[:1])))
    counts = dict(listed.values_list("board").annotate(Count("pk")))
    rows = rows_by_id(listed.filter(pk__in=[board.leader for board in boards]).select_related("board"))
    cards = [(board, counts.get(board.pk, 0), rows.get(board.leader)) for board in boards]
    return render(request, "home.html", {"cards": cards})


@require_safe
@cached_for_visitors
def board_page(request: HttpRequest, slug: str) -> HttpResponse:
    board = get_object_or_404(Board.objects.with_editions(), slug=slug)
    table = table_page(TableQuery(board, request.user, request.GET), request.GET.get("page"))
    context = {"board": board, "table": table, "query": table.query, "groups": metric_groups(board.protocol)}
    return render(request, "tables/board.html", context)


@require_safe
@cached_for_visitors
def metrics_page(request: HttpRequest) -> HttpResponse:
    papers = by_key(metric.reference for protocol in PROTOCOLS.values() for metric in protocol.metrics)
    sections = [
        (protocol, [(m, papers.get(m.reference)) for m in protocol.metrics])
        for protocol in PROTOCOLS.values()
    ]
    return render(
        request, "metrics.html", {"sections": sections, "references": dict.fromkeys(papers.values())}
    )
