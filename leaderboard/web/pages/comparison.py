"""The two pages on which a reader chooses results: to compare them, and for one table across datasets."""

from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from leaderboard.core.disclosure import PART_NAMES
from leaderboard.models import Board, Entry
from leaderboard.reports.comparison.pairs import FEWEST, MOST, Contender, compare_sides, find_sides
from leaderboard.reports.exports.across import (
    across_sheet,
    board_queries,
    chosen_methods,
    listed_methods,
    on_every_board,
    rows_of,
)
from leaderboard.reports.exports.sheet import Sheet
from leaderboard.reports.tables.columns import derivation, filled_metrics, group_metrics
from leaderboard.reports.tables.query import TableQuery
from leaderboard.reports.tables.rows import rows_for
from leaderboard.reports.tables.selection import (
    Id,
    PrivateRow,
    has_figures,
    parse_ids,
    private_row,
    unlisted_results,
    without_other_boards,
)
from leaderboard.web.caching import cached_for_visitors
from scoring.protocols import PROTOCOLS

OFFERS_PER_PAGE = 100
WORDS_NAMED = 100


def _page(request: HttpRequest, offers: Any, parameter: str = "page") -> Page:
    """What is chosen must be left out after paging, or each tick would move the pages."""
    return Paginator(offers, OFFERS_PER_PAGE).get_page(request.GET.get(parameter))


def _own_offers(request: HttpRequest, queries: list[TableQuery], chosen: list[Id]) -> dict[str, Any]:
    boards = {query.board.pk: query.board for query in queries}
    results = unlisted_results(request.user, boards.values(), queries[0].cleaned_data["q"])
    page = _page(request, results, "own_page")
    offers = [
        (boards[it.board_id], private_row(it)) for it in page if it.pk not in chosen and has_figures(it)
    ]
    return {"own_page": page, "own_offers": offers}


@require_safe
@cached_for_visitors
def compare_page(request: HttpRequest) -> HttpResponse:
    ids = parse_ids(request.GET.getlist("entry"))
    sides = find_sides(request.user, ids[:MOST])
    if not (slug := sides[0].board.slug if sides else request.GET.get("board")):
        return render(request, "comparison/boards.html", {"boards": Board.objects.all()})
    board = get_object_or_404(Board.objects.with_editions(), slug=slug)
    query = TableQuery(board, request.user, {"q": request.GET.get("q", "")})
    chosen: list[Contender] = [side.contender for side in sides]
    rows = [it.row for it in chosen]
    entries = {row.id for row in rows if row.id}
    page = _page(request, query.entries().listed())
    metrics = filled_metrics(board.protocol, rows)
    context = {
        "board": board,
        "query": query,
        "chosen": chosen,
        "chosen_ids": [it.id for it in chosen],
        "own_ids": [it.id for it in chosen if isinstance(it.row, PrivateRow)],
        "left_out": len(ids[MOST:]),
        "comparison": compare_sides(sides, WORDS_NAMED) if len(sides) >= FEWEST else None,
        "groups": group_metrics(metrics),
        "shown_metrics": {metric.key for metric in metrics},
        "lines": [(it, [it.row.cell(metric.key) for metric in metrics]) for it in chosen],
        "derivation": derivation(board.protocol, rows),
        "parts": dict.fromkeys(row.part for row in rows if row.part in PART_NAMES),
        "can_export": Entry.objects.in_table_for(request.user).filter(pk__in=entries).count() == len(entries),
        "page": page,
        "offers": [row for row in rows_for(page.object_list, board.protocol) if row.id not in entries],
        **_own_offers(request, [query], ids[:MOST]),
    }
    return render(request, "comparison/compare.html", context)


@require_safe
@cached_for_visitors
def across_page(request: HttpRequest) -> HttpResponse:
    """The chosen methods as one table and, in the same form, the others to choose from."""
    queries, boards = board_queries(request.user, request.GET), list(Board.objects.all())
    protocols = [queries[0].board.protocol] if queries else PROTOCOLS.values()
    groups = [(it, alike) for it in protocols if (alike := [b for b in boards if b.protocol_key == it.key])]
    context = {"board_groups": groups, **(_across_tables(request, queries) if queries else {})}
    return render(request, "comparison/across.html", context)


def _across_tables(request: HttpRequest, queries: list[TableQuery]) -> dict[str, Any]:
    boards, parameters = [query.board for query in queries], request.GET.copy()
    methods = listed_methods(queries)
    # Unticking a board takes its rows out of the choice, and ticking one brings in the chosen methods' rows.
    ids = without_other_boards(request.user, parse_ids(parameters.getlist("entry")), boards)
    if "extend" in parameters:
        ids = on_every_board(methods, ids)
    parameters.setlist("entry", list(map(str, ids)))
    page = _page(request, methods)
    sheet = across_sheet(queries, chosen_methods(queries, parameters), parameters) if ids else None
    offered = across_sheet(queries, rows_of(queries, list(page), but=ids), parameters)
    kept = queries[0].parameters | {"board": ",".join(board.slug for board in boards)}
    return {
        "query": queries[0],
        "chosen_boards": boards,
        "chosen_ids": ids,
        "kept": {name: value for name, value in kept.items() if name != "q"},
        "sheet": sheet,
        "offered": offered,
        "is_stackable": all(_is_stackable(it) for it in (sheet, offered) if it),
        "page": page,
        "export_address": reverse("across").rstrip("/"),
        "charts": [
            (it.board, own)
            for it in (sheet.boards if sheet else [])
            if (own := [str(row.submission) for row in it.present if isinstance(row, PrivateRow)])
        ],
        **_own_offers(request, queries, ids),
    }


def _is_stackable(sheet: Sheet) -> bool:
    """Whether the grid of stacked-table.css has room for it."""
    spans = [len(headings) for _, headings in sheet.groups]
    return max(spans) <= 7 and len(sheet.text_columns) + sum(spans) <= 30
