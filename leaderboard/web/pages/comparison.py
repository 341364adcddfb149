from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from leaderboard.models import Board, Entry
from leaderboard.models.entries import Viewer
from leaderboard.reports.comparison import FEWEST, MOST, Contender, compare_sides, find_sides
from leaderboard.reports.rows import metric_groups, rows_for
from leaderboard.reports.selection import parse_ids, private_row
from leaderboard.reports.table_query import TableQuery
from leaderboard.services.submissions import own_submissions
from leaderboard.web.caching import cached_for_visitors

OFFERED = 12


@require_safe
@cached_for_visitors
def compare_page(request: HttpRequest) -> HttpResponse:
    ids = parse_ids(request.GET.getlist("entry"))
    sides = find_sides(request.user, ids[:MOST])
    if not (slug := sides[0].board.slug if sides else request.GET.get("board")):
        return render(request, "analysis/boards.html", {"boards": Board.objects.all()})
    board = get_object_or_404(Board.objects.with_editions(), slug=slug)
    query = TableQuery(board, request.user, {"q": request.GET.get("q", "")})
    chosen = [side.contender for side in sides]
    entries = {it.row.id for it in chosen if it.row.id}
    context = {
        "board": board,
        "groups": metric_groups(board.protocol),
        "query": query,
        "chosen": chosen,
        "left_out": len(ids[MOST:]),
        "comparison": compare_sides(sides) if len(sides) >= FEWEST else None,
        "has_derived": any(cell.derived for it in chosen for cell in it.row.cells),
        "can_export": Entry.objects.in_table_for(request.user).filter(pk__in=entries).count() == len(entries),
        "offers": {
            "Chosen": chosen,
            "Your results": _unless_chosen(_own_offers(request.user, board, query.cleaned_data["q"]), chosen),
            "In the table": _unless_chosen(_listed_offers(query), chosen),
        },
    }
    return render(request, "analysis/compare.html", context)


def _unless_chosen(offers: list[Contender], chosen: list[Contender]) -> list[Contender]:
    return [offer for offer in offers if offer.id not in {it.id for it in chosen}][:OFFERED]


def _listed_offers(query: TableQuery) -> list[Contender]:
    rows = rows_for(query.entries().listed()[: OFFERED + MOST], query.board.protocol)
    return [Contender(str(row.id), row, listed=True) for row in rows]


def _own_offers(viewer: Viewer, board: Board, search: str) -> list[Contender]:
    """The latest that are not in the table."""
    if not viewer.is_authenticated:
        return []
    results = own_submissions(viewer).filter(board=board, rescore_error="", method__icontains=search)
    unlisted = results.exclude(evaluation=None).exclude(entry__in=Entry.objects.listed())
    latest = unlisted.select_related("evaluation__truth__edition")[: OFFERED + MOST]
    return [Contender(str(result.pk), private_row(result), listed=False) for result in latest]
