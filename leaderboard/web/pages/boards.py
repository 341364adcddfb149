"""The home page, and each board's."""

from collections import defaultdict
from typing import Any

from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from leaderboard.models import Board, Entry
from leaderboard.reports.tables.layout import layout_of
from leaderboard.reports.tables.page import table_page
from leaderboard.reports.tables.query import TableQuery
from leaderboard.reports.tables.rows import rows_by_id
from leaderboard.reports.tables.selection import parse_ids
from leaderboard.web.caching import cached_for_visitors
from leaderboard.web.forms.filters import filter_fields

from .challenges import ranking_page


@require_safe
@cached_for_visitors
def home(request: HttpRequest) -> HttpResponse:
    listed = Entry.objects.listed()
    ranked = Entry.objects.ranked().filter(board=OuterRef("pk"))
    boards: list[Any] = list(Board.objects.with_editions().annotate(leader=Subquery(ranked.values("pk")[:1])))
    counts = dict(listed.values_list("board").annotate(Count("pk")))
    rows = rows_by_id(listed.filter(pk__in=[board.leader for board in boards]).select_related("board"))
    groups = defaultdict(list)
    for board in boards:
        leader = rows.get(board.leader)
        figure = leader and leader.cell(board.protocol.main_metric)
        groups[board.group].append((board, counts.get(board.pk, 0), leader, figure))
    ungrouped_last = sorted(groups.items(), key=lambda group: not group[0])
    return render(request, "home.html", {"groups": ungrouped_last})


@require_safe
@cached_for_visitors
def board_page(request: HttpRequest, slug: str) -> HttpResponse:
    board = get_object_or_404(Board.objects.with_editions(), slug=slug)
    if board.ranked and not request.GET:
        return ranking_page(request, slug=slug)
    if "go" in request.GET:
        view = _next_view(request.GET).urlencode(safe=":") or ("page=1" if board.ranked else "")
        return redirect(f"{board.get_absolute_url()}?{view}".removesuffix("?"))
    query = TableQuery(board, request.user, request.GET)
    table = table_page(query, request.GET.get("page"))
    ticked = {it for it in parse_ids(request.GET.getlist("entry")) if isinstance(it, int)}
    elsewhere = ticked - {row.id for row in table.rows}
    context = {
        "board": board,
        "query": query,
        "table": table,
        "main_metric": query.protocol.main,
        "layout": layout_of(table),
        "filters": filter_fields(query),
        "ticked": ticked,
        "ticked_elsewhere": query.rows(elsewhere) if elsewhere else [],
    }
    return render(request, "tables/board.html", context)


def _next_view(sent: QueryDict) -> QueryDict:
    """The parameters that a button of the table leads to.

    Search, filters, headings and pages are all of one form, so that ticks survive them without JavaScript.
    A button's value is “clear”, or the parameters that it sets.
    """
    button = sent.get("go", "")
    kept = ["sort"] if button == "clear" else TableQuery.base_fields
    wanted = {name: sent.get(name) for name in kept} | QueryDict(button).dict()
    view = QueryDict(mutable=True)
    view.update({name: value for name, value in wanted.items() if value})
    for name in ("entry", "column", "scale"):
        view.setlist(name, list(filter(None, sent.getlist(name))))
    return view
