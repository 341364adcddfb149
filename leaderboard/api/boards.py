from django.http import HttpRequest
from django.shortcuts import get_object_or_404
from ninja import Router

from ..models import Board
from ..tables.query import TableQuery
from ..tables.table import table_page
from .auth import TOKEN_OR_VISITOR

router = Router(tags=["Boards"], auth=TOKEN_OR_VISITOR)


@router.get("/boards")
def list_boards(request: HttpRequest) -> list[dict[str, str]]:
    return [{"slug": board.slug, "title": board.title} for board in Board.objects.all()]


@router.get("/boards/{slug}")
def get_board(request: HttpRequest, slug: str) -> dict[str, object]:
    board = get_object_or_404(Board.objects.with_editions(), slug=slug)
    table = table_page(TableQuery(board, request.user, request.GET), request.GET.get("page"))
    return {
        "entries": [
            {"id": r.id, "method": r.method, "origin": r.origin, "metrics": r.metrics} for r in table.rows
        ]
    }
