"""Tables and charts as files."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.cache import patch_cache_control
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe
from ninja.errors import AuthenticationError

from leaderboard.core.errors import Refusal
from leaderboard.core.memo import Memo
from leaderboard.core.pool import give_back_connection
from leaderboard.core.projection import cited_publicly
from leaderboard.models import Board
from leaderboard.reports.charts.data import charts_of
from leaderboard.reports.exports.across import across_sheet, board_queries, chosen_methods
from leaderboard.reports.exports.bib_entries import reference_bibtex
from leaderboard.reports.exports.formats import FORMATS
from leaderboard.reports.exports.formats.bibtex import PREAMBLE
from leaderboard.reports.exports.options import read_options
from leaderboard.reports.exports.sheet import Sheet, board_sheet
from leaderboard.reports.tables.query import TableQuery
from leaderboard.reports.tables.selection import parse_ids
from leaderboard.web.api.auth import TOKEN
from leaderboard.web.caching import cached_for_visitors

CONTENT_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf"}
# Any change to any table outdates the page cache, but seldom moves a chart's points.
DRAWN = Memo[bytes]("charts", kept=100)


def accepts_token(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Lets a script with an API token fetch what its owner's browser can."""

    @wraps(view)
    def authenticated(request: HttpRequest, **address: Any) -> HttpResponse:
        try:
            by_token = TOKEN(request)
        except AuthenticationError:
            raise Refusal("This token is unknown, or was revoked.", "unauthenticated", 401) from None
        response = view(request, **address)
        if by_token:
            patch_cache_control(response, private=True)
        return response

    return authenticated


def sheet_response(sheet: Sheet, extension: str) -> HttpResponse:
    if extension not in FORMATS:
        raise Http404
    # Writing a long table takes a while, and needs no query.
    give_back_connection()
    return _attachment(sheet.name, extension, FORMATS[extension].write(sheet))


def _attachment(name: str, extension: str, text: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, f"{name}.{extension}")}
    return HttpResponse(text, FORMATS[extension].content_type, headers=headers)


@require_safe
@accepts_token
@cached_for_visitors
def export(request: HttpRequest, slug: str, extension: str) -> HttpResponse:
    board = get_object_or_404(Board.objects.with_editions(), slug=slug)
    query, options = TableQuery(board, request.user, request.GET), read_options(request.GET, board.protocol)
    return sheet_response(board_sheet(query, request.GET.getlist("entry"), options), extension)


@require_safe
@accepts_token
@cached_for_visitors
def export_across(request: HttpRequest, extension: str) -> HttpResponse:
    if not (queries := board_queries(request.user, request.GET)):
        raise Refusal("Name the boards, as in ?board=corel5k,iaprtc12,espgame.", "invalid", 422)
    return sheet_response(across_sheet(queries, chosen_methods(queries, request.GET), request.GET), extension)


@require_safe
@cached_for_visitors
def all_references(request: HttpRequest) -> HttpResponse:
    return _attachment("annoboard", "bib", "\n".join([PREAMBLE, *map(reference_bibtex, cited_publicly())]))


@require_safe
@accepts_token
def chart(request: HttpRequest, **address: str) -> HttpResponse:
    """Unless they choose results, everybody gets the visitor's chart, so that one drawing serves them all."""
    if "entry" not in request.GET:
        request.user = AnonymousUser()
    return _chart(request, **address)


@cached_for_visitors
def _chart(request: HttpRequest, slug: str, name: str, extension: str) -> HttpResponse:
    board = get_object_or_404(Board.objects.with_editions(), slug=slug)
    if not (wanted := charts_of(board.protocol).get(name)) or extension not in CONTENT_TYPES:
        raise Http404
    query = TableQuery(board, request.user, request.GET)
    points = wanted.points(query, parse_ids(request.GET.getlist("entry")))
    theme = "dark" if request.GET.get("theme") == "dark" else "light"

    def draw() -> bytes:
        # Loaded on first use, so that starting the site and showing a table never wait for Matplotlib.
        from leaderboard.reports.charts.files import chart_file

        return chart_file(wanted, points, theme, extension)

    content = DRAWN.get([repr((wanted, points, theme, extension)).encode()], draw)
    disposition = content_disposition_header("download" in request.GET, f"{slug}-{name}.{extension}")
    return HttpResponse(content, CONTENT_TYPES[extension], headers={"Content-Disposition": disposition})
