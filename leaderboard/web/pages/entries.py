"""An entry's page."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from leaderboard.core.projection import public_notices, public_successor
from leaderboard.models import Board, Entry
from leaderboard.reports.history.entry_events import departure
from leaderboard.reports.tables.columns import derivation, filled_metrics
from leaderboard.reports.tables.page import same_method_elsewhere
from leaderboard.reports.tables.rows import rows_for
from leaderboard.web.caching import cached_for_visitors


@require_safe
@cached_for_visitors
def entry_page(request: HttpRequest, pk: int) -> HttpResponse:
    visible = Entry.objects.visible_to(request.user).select_related("board", "evaluation__truth__edition")
    if (successor := public_successor(pk)) != pk and visible.filter(pk=successor).exists():
        # Not permanent: a curator can revert a merge.
        return redirect("entry", successor)
    if not (entry := visible.filter(pk=pk).first()):
        return _departure_page(request, pk)
    [row] = rows_for([entry], entry.board.protocol)
    context = {
        "board": entry.board,
        "row": row,
        "main_metric": entry.board.protocol.main,
        "cells": [row.cell(metric.key) for metric in filled_metrics(entry.board.protocol, [row])],
        "derived": [cell.metric.name for cell in row.cells if cell.derived],
        "derivation": derivation(entry.board.protocol, [row]),
        "own_entry": entry if entry.is_owned_by(request.user) else None,
        "is_listed": entry.is_listed,
        "state": "not in the table" if entry.stale else entry.get_state_display(),
        "evaluation": entry.evaluation,
        "notices": public_notices(entry),
        "elsewhere": same_method_elsewhere(row, entry.board),
    }
    return render(request, "entries/entry.html", context)


def _departure_page(request: HttpRequest, pk: int) -> HttpResponse:
    """Cited tables still link to a row that has left, so its address says what became of it."""
    if not (change := departure(pk)):
        raise Http404
    context = {"board": Board.objects.get(pk=change.after.board_id), "change": change, "event": change.event}
    return render(request, "entries/departed.html", context, status=200 if change.has_page else 404)
