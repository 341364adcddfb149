from django.contrib.auth.models import AnonymousUser
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from leaderboard.models import Board
from leaderboard.reports.charts.data import charts_of
from leaderboard.reports.exports.bib_entries import reference_bibtex
from leaderboard.reports.exports.formats import FORMATS
from leaderboard.reports.exports.sheet import make_sheet
from leaderboard.reports.table_query import TableQuery
from leaderboard.services.references import cited_publicly
from leaderboard.web.caching import cached_for_visitors

CONTENT_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf"}


def _download(name: str, extension: str, text: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, f"{name}.{extension}")}
    return HttpResponse(text, FORMATS[extension].content_type, headers=headers)


@require_safe
@cached_for_visitors
def export(request: HttpRequest, slug: str, extension: str) -> HttpResponse:
    if extension not in FORMATS:
        raise Http404
    query = TableQuery(get_object_or_404(Board.objects.with_editions(), slug=slug), request.user, request.GET)
    sheet = make_sheet(query, request.GET.getlist("entry"), timezone.now().date())
    return _download(slug, extension, FORMATS[extension].write(sheet))


@require_safe
@cached_for_visitors
def all_references(request: HttpRequest) -> HttpResponse:
    return _download("annoboard", "bib", "\n".join(map(reference_bibtex, cited_publicly())))


@require_safe
def chart(request: HttpRequest, **address: str) -> HttpResponse:
    """Everybody gets the visitor's chart, so that one drawing serves them all."""
    request.user = AnonymousUser()
    return _public_chart(request, **address)


@cached_for_visitors
def _public_chart(request: HttpRequest, slug: str, name: str, extension: str) -> HttpResponse:
    board = get_object_or_404(Board.objects.with_editions(), slug=slug)
    if not (wanted := charts_of(board.protocol).get(name)) or extension not in CONTENT_TYPES:
        raise Http404
    points = wanted.points(TableQuery(board, request.user, request.GET))
    # Loaded on first use, so that starting the site and showing a table never wait for Matplotlib.
    from leaderboard.reports.charts.files import chart_file

    theme = "dark" if request.GET.get("theme") == "dark" else "light"
    return HttpResponse(chart_file(wanted, points, theme, extension), CONTENT_TYPES[extension])
