"""The review queue."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import redirect

from leaderboard.core.audit import values_of
from leaderboard.core.errors import Refusal
from leaderboard.models import Entry, Evaluation
from leaderboard.models.entries import DESCRIPTIVE
from leaderboard.reports.history.differences import Difference, differences
from leaderboard.reports.tables.rows import result_cells, rows_by_id
from leaderboard.services.entries import review
from leaderboard.web.requests import SignedInRequest, id_in

from .confirmation import page

PAGE_SIZE = 25


def _decide(request: SignedInRequest) -> bool:
    """One entry's buttons carry its fingerprint; those below the list act on the ticked ones."""
    post, approving = request.POST, "approve" in request.POST
    single = post.get("approve") or post.get("decline")
    fingerprints = {single} if single else set(post.getlist("ticked"))
    reason = post.get("reason", "").replace("\0", "").strip()[:1000]
    if not fingerprints or not (approving or reason):
        messages.error(
            request, "Give the owner a reason for declining." if fingerprints else "Tick an entry first."
        )
        return False
    decide = review.approve if approving else partial(review.decline, reason=reason)
    try:
        done = decide(fingerprints, request.user)
    except Refusal as refusal:
        messages.error(request, refusal.message)
        return False
    if done:
        what = f"“{done[0].method}”" if len(done) == 1 else f"{len(done)} entries"
        messages.success(request, f"{'Approved' if approving else 'Declined'} {what}.")
    if missed := len(fingerprints) - len(done):
        rest = "had been decided or changed after you loaded the page"
        messages.warning(
            request, f"{missed} of {len(fingerprints)} {rest}. The queue shows what still waits."
        )
    return True


def _cards(entries: list[Entry]) -> list[dict[str, Any]]:
    # The method and the figures head each card.
    versions: list[Any] = [
        (entry, values_of(entry, entry.proposed), entry.proposed)
        if entry.proposed
        else (entry, {}, values_of(entry, DESCRIPTIVE))
        for entry in entries
    ]
    listed = Entry.objects.listed().annotate(name=Lower("method"))
    namesakes = listed.filter(name__in=[entry.method.lower() for entry in entries])
    taken, rows = set(namesakes.values_list("board", "name")), rows_by_id(entries)
    # Curators see the figures that the row would show, which its owner may not know yet.
    light = Evaluation.objects.select_related("truth").defer("statistics", "retrieval")
    results = light.in_bulk([entry.submission.listed_evaluation_id for entry in entries if entry.submission])
    verdicts = review.last_verdicts(entries)

    def card(entry: Entry, found: list[Difference]) -> dict[str, Any]:
        result = entry.submission and results.get(entry.submission.listed_evaluation_id)
        cells = result_cells(entry.board.protocol, result) if result else rows[entry.pk].cells
        return {
            "entry": entry,
            "fingerprint": review.fingerprint(entry),
            "result": result,
            "cells": [cell for cell in cells if cell.value is not None],
            "differences": found,
            "namesake": not entry.proposed and (entry.board_id, entry.method.lower()) in taken,
            "earlier": verdicts.get(entry.pk),
        }

    return list(map(card, entries, differences(versions)))


def queue(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST" and _decide(request):
        return redirect("admin:review")
    waiting = review.awaiting_review().select_related("board", "owner", "submission").order_by("id")
    if (one := id_in(request.GET.get("entry", ""))) is not None:
        waiting = waiting.filter(pk=one)
    shown = Paginator(waiting, PAGE_SIZE).get_page(request.GET.get("page"))
    cards, ticked = _cards(list(shown)), request.POST.getlist("ticked")
    return page(request, "review", "Review queue", cards=cards, page=shown, ticked=ticked)
