"""A form that is sent twice, as by a double click, acts once. The repeat gets the answer of the first."""

import hashlib
import time
from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.messages.storage.base import Message
from django.core.cache import cache
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

View = Callable[..., HttpResponse]
UNDER_WAY = "under way"
# In seconds: how long a repeat waits for the first request, and how long an answer is remembered.
PATIENCE, MEMORY, POLL = 30, 600, 0.1


def once(view: View) -> View:
    """For a signed-in user's view that redirects when it has acted.

    The CSRF token is masked anew each time a page is shown, so equal bodies come from one showing of a form.
    """

    @wraps(view)
    def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        if "csrfmiddlewaretoken" not in request.POST or request.FILES or not request.user.is_authenticated:
            return view(request, *args, **kwargs)
        sent = f"{request.user.pk} {request.get_full_path()} {request.POST.urlencode()}"
        key = f"form:{hashlib.sha256(sent.encode()).hexdigest()}"
        if answer := _claim_or_await(key):
            address, notes = answer
            _replace_messages(request, notes)
            return HttpResponseRedirect(address)
        response = None
        try:
            response = view(request, *args, **kwargs)
        finally:
            if isinstance(response, HttpResponseRedirect):
                _remember(request, key, response.url)
            else:
                cache.delete(key)
        return response

    return guarded


def _claim_or_await(key: str) -> tuple[str, list[Message]] | None:
    """The first request's answer; None if this is the first, or if the first did not act."""
    deadline = time.monotonic() + PATIENCE
    while not cache.add(key, UNDER_WAY, PATIENCE) and time.monotonic() < deadline:
        if (answer := cache.get(key, UNDER_WAY)) != UNDER_WAY:
            return answer
        time.sleep(POLL)
    return None


def _remember(request: HttpRequest, key: str, address: str) -> None:
    notes = list(messages.get_messages(request))
    _replace_messages(request, notes)
    # Only the user's latest form is remembered: after another, such as an undo, they may mean it again.
    latest = f"latest-form:{request.user.pk}"
    if (earlier := cache.get(latest, key)) != key:
        cache.delete(earlier)
    cache.set_many({key: (address, notes), latest: key}, MEMORY)


def _replace_messages(request: HttpRequest, notes: Iterable[Message]) -> None:
    # Reading the messages takes them away, so none shows twice.
    list(messages.get_messages(request))
    for note in notes:
        messages.add_message(request, note.level, note.message, note.extra_tags or "")
