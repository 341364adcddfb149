"""The record of actions, and the page that undoes one."""

from collections.abc import Sequence
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from leaderboard.core.errors import Refusal
from leaderboard.models import Action
from leaderboard.reports.history import audit_log
from leaderboard.services import undo
from leaderboard.web.requests import SignedInRequest

from .confirmation import ask, page

PAGE_SIZE = 50
MOST_STEPS_SHOWN = 100


def log_page(
    request: HttpRequest, title: str, records: Sequence[QuerySet[Any]], **context: object
) -> HttpResponse:
    """The actions that left any of the history records."""
    shown = Paginator(audit_log.actions_on(*records), PAGE_SIZE).get_page(request.GET.get("page"))
    return page(
        request, "changes", title, log=audit_log.describe(list(shown), *records), page=shown, **context
    )


def changes(request: HttpRequest) -> HttpResponse:
    kinds, kind = audit_log.kinds(), request.GET.get("of", "")
    chosen = [kinds[kind]] if kind in kinds else kinds.values()
    records = [history.objects.all() for history in chosen]
    return log_page(request, "Changes", records, kinds=sorted(kinds), kind=kind if kind in kinds else "")


def undo_page(request: SignedInRequest, pk: int) -> HttpResponse:
    return confirm_undo(request, get_object_or_404(Action, pk=pk), reverse("admin:changes"))


def confirm_undo(
    request: SignedInRequest, action: Action, back: str, carried: Sequence[tuple[str, object]] = ()
) -> HttpResponse:
    """Say what undoing the action will do, ask for a reason, and do it."""
    verb, done = ("Redo", "Redone") if action.undoes_id else ("Undo", "Undone")

    def act(why: str) -> None:
        left = [step for step in undo.undo(action, request.user, why) if step.obstacle]
        rest = f" {len(left):,} of its rows had to stay as they were." if left else ""
        messages.success(request, f"{done}.{rest}")

    try:
        # Those that stay come first: they are what the curator does not expect.
        steps = sorted(undo.plan(action), key=lambda step: not step.obstacle)
    except Refusal as refusal:
        (messages.info if undo.is_undone(action) else messages.error)(request, refusal.message)
        return redirect(back)
    context: dict[str, Any] = {
        "action": action,
        "items": audit_log.describe_steps(steps[:MOST_STEPS_SHOWN]),
        "others": max(0, len(steps) - MOST_STEPS_SHOWN),
        "tells_owners": any(step.tells_owner for step in steps),
    }
    question = ask(request, f"{verb} an action", act, back=back, carried=carried, template="undo", **context)
    return question or redirect(back)
