"""The review queue."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import redirect

from leaderboard.core.audit import values_of
from leaderboard.models import Entry
from leaderboard.reports.differences import differences
from leaderboard.reports.rows import rows_by_id
from leaderboard.services import review
from leaderboard.web.requests import SignedInRequest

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
    done = (
        review.approve(fingerprints, request.user)
        if approving
        else review.decline(fingerprints, request.user, reason)
    )
    if done:
        what = f"“{done[0].method}”" if len(done) == 1 else f"{len(done)} entries"
        messages.success(request, f"{'Approved' if approving else 'Declined'} {what}.")
    if missed := len(fingerprints) - len(done):
        messages.warning(request, f"{missed} changed after you loaded the page, and so was left as it is.")
    return True


def _cards(entries: list[Entry]) -> list[dict[str, Any]]:
    # The method and the figures head each card.
    text = [name for name in review.OWNERS_TEXT if name not in ("method", "printed")]
    pairs: list[Any] = [
        (values_of(entry, entry.proposed), entry.proposed) if entry.proposed else ({}, values_of(entry, text))
        for entry in entries
    ]
    listed = Entry.objects.listed().annotate(name=Lower("method"))
    namesakes = listed.filter(name__in=[entry.method.lower() for entry in entries])
    taken, rows = set(namesakes.values_list("board", "name")), rows_by_id(entries)
    return [
        {
            "entry": entry,
            "fingerprint": review.fingerprint(entry),
            "cells": rows[entry.pk].cells,
            "differences": found,
            "namesake": not entry.proposed and (entry.board_id, entry.method.lower()) in taken,
        }
        for entry, found in zip(entries, differences(Entry, pairs), strict=True)
    ]


def queue(request: SignedInRequest) -> HttpResponse:
    if request.method == "POST" and _decide(request):
        return redirect("admin:review")
    waiting = review.awaiting_review().select_related("board", "owner").order_by("id")
    if (one := request.GET.get("entry", "")[:18]).isdecimal():
        waiting = waiting.filter(pk=one)
    shown = Paginator(waiting, PAGE_SIZE).get_page(request.GET.get("page"))
    cards, ticked = _cards(list(shown)), request.POST.getlist("ticked")
    return page(request, "review", "Review queue", cards=cards, page=shown, ticked=ticked)
