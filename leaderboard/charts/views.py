from django.contrib.auth.models import AnonymousUser
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from ..models import Board
from ..tables.caching import cached_for_visitors
from ..tables.query import TableQuery
from .data import charts_of

CONTENT_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf"}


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
    from .files import chart_file

    theme = "dark" if request.GET.get("theme") == "dark" else "light"
    return HttpResponse(chart_file(wanted, points, theme, extension), CONTENT_TYPES[extension])
