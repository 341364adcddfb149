"""A board's change history, as a page and as a feed."""

import re

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.utils.feedgenerator import Atom1Feed
from django.utils.html import escape
from django.views.decorators.http import require_safe

from leaderboard.models import Board
from leaderboard.reports.history.entry_events import History
from leaderboard.web.caching import cached_for_visitors

PAGE_SIZE = 50
NOT_XML = re.compile("[\x00-\x1f\ufffe\uffff]")


@require_safe
@cached_for_visitors
def history_page(request: HttpRequest, slug: str) -> HttpResponse:
    board = get_object_or_404(Board, slug=slug)
    asked = request.GET.get("page", "")
    number = int(asked) if re.fullmatch("[1-9][0-9]{0,8}", asked) else 1
    # Counting the pages would read the whole history. One more event tells whether there is a next one.
    events = History(board)[(number - 1) * PAGE_SIZE : number * PAGE_SIZE + 1]
    context = {"events": events[:PAGE_SIZE], "number": number, "has_older": len(events) > PAGE_SIZE}
    return render(request, "history/history.html", {"board": board, **context})


@require_safe
@cached_for_visitors
def feed(request: HttpRequest, slug: str) -> HttpResponse:
    board = get_object_or_404(Board, slug=slug)
    history = settings.SITE_URL + reverse("board_history", args=[slug])
    title = NOT_XML.sub(" ", f"Changes to {board} on AnnoBoard")
    atom = Atom1Feed(title, history, "", author_name="AnnoBoard", feed_url=settings.SITE_URL + request.path)
    for event in History(board)[:PAGE_SIZE]:
        text, address = NOT_XML.sub(" ", str(event)), f"{history}#{event.id}"
        link = settings.SITE_URL + reverse("entry", args=[event.entry]) if event.entry else address
        # Django declares a summary to be HTML, and a title to be text.
        atom.add_item(text, link, escape(text), unique_id=address, updateddate=event.when)
    return HttpResponse(atom.writeString("utf-8"), atom.content_type)
