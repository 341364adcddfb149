"""The pages that explain: the metrics, the literature, and how to submit."""

from django.conf import settings
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from leaderboard.core.projection import citations, cited_publicly
from leaderboard.models import Board, Entry
from leaderboard.reports.tables.snapshot import PRESENT
from leaderboard.web.caching import cached_for_visitors
from scoring.protocols import PROTOCOLS


@require_safe
@cached_for_visitors
def metrics_page(request: HttpRequest) -> HttpResponse:
    papers = PRESENT.references(m.reference for protocol in PROTOCOLS.values() for m in protocol.metrics)
    sections = [
        (protocol, [(metric, papers.get(metric.reference)) for metric in protocol.metrics])
        for protocol in PROTOCOLS.values()
    ]
    references = dict.fromkeys(paper for _, metrics in sections for _, paper in metrics if paper)
    return render(request, "guide/metrics.html", {"sections": sections, "references": references})


@require_safe
@cached_for_visitors
def references_page(request: HttpRequest) -> HttpResponse:
    latest_first = cited_publicly().order_by(F("year").desc(nulls_last=True), "key")
    page = Paginator(latest_first, 100).get_page(request.GET.get("page"))
    cited, boards = citations(Entry.objects.all()), list(Board.objects.all())
    papers = [(paper, [board for board in boards if (board.pk, paper.key) in cited]) for paper in page]
    return render(request, "guide/references.html", {"page": page, "papers": papers})


@require_safe
@cached_for_visitors
def how_to_submit(request: HttpRequest) -> HttpResponse:
    return render(request, "guide/how_to_submit.html", {"site_url": settings.SITE_URL})
