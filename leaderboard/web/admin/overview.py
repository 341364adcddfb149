"""What needs doing, and what has been done."""

from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse

from leaderboard.models import Board, Edition, Entry
from leaderboard.reports.audit_log import RECORDED, describe
from leaderboard.services.queue import rescoring
from leaderboard.services.references import duplicated
from leaderboard.services.review import awaiting_review

from .confirmation import page


def to_do() -> dict[str, Any]:
    waiting = dict(awaiting_review().values_list("state").annotate(Count("pk")))
    listed = dict(Entry.objects.listed().values_list("board").annotate(Count("pk")))
    moving = Edition.objects.exclude(next_truth=None).select_related("board")
    return {
        "new_entries": waiting.get(Entry.State.WAITING, 0),
        "edits": waiting.get(Entry.State.LISTED, 0),
        "rescore_errors": Entry.objects.filter(state=Entry.State.LISTED, stale=True).count(),
        "duplicates": len(duplicated()),
        "rescoring": [(edition, *rescoring.progress(edition)) for edition in moving],
        "boards": [(board, listed.get(board.pk, 0)) for board in Board.objects.with_editions()],
    }


def changes(request: HttpRequest) -> HttpResponse:
    kind = request.GET["of"] if request.GET.get("of") in RECORDED else "entries"
    records = RECORDED[kind].history.select_related("history_user").order_by("-history_id")
    shown = Paginator(records, 50).get_page(request.GET.get("page"))
    return page(
        request, "changes", "Changes", changes=describe(list(shown)), page=shown, kinds=RECORDED, kind=kind
    )
