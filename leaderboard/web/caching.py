"""Views that read the tables: they take turns, and visitors' responses are kept until any table changes."""

import threading
from collections.abc import Callable
from functools import wraps
from hashlib import blake2b
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from django.core.cache import caches
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from leaderboard.core.memo import taking_turn
from leaderboard.core.pool import quick_queries

LARGEST_CACHED = 2**20
Answer = TypeVar("Answer")


def _tables_version() -> object:
    # Plain SQL, since building the query would cost more than all the rest of a cached response.
    with quick_queries(), connection.cursor() as cursor:
        cursor.execute("SELECT token FROM leaderboard_tablesversion")
        return cursor.fetchone()


def one_at_a_time(view: Callable[..., Answer]) -> Callable[..., Answer]:
    """A process runs the view for one request at a time on each board, or in all if its path names none.

    Python would finish a burst of them no sooner side by side, and each would slow down every other page.
    """
    turns: WeakValueDictionary[object, threading.Lock] = WeakValueDictionary()

    @wraps(view)
    def in_turn(request: HttpRequest, **kwargs: Any) -> Answer:
        with taking_turn(turns.setdefault(kwargs.get("slug"), threading.Lock()), "requests like this one"):
            return view(request, **kwargs)

    return in_turn


def cached_for_visitors(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Only what was made for nobody in particular is stored, so the cache never holds a private row.

    What is not in the cache is made `one_at_a_time`.
    """

    @one_at_a_time
    def make(request: HttpRequest, key: str | None, **kwargs: Any) -> HttpResponse:
        # The request ahead in the queue may have made it.
        if key and (stored := _stored(key)):
            return stored
        response = view(request, **kwargs)
        if key and response.status_code == 200 and len(response.content) <= LARGEST_CACHED:
            caches["pages"].set(key, (response.content, dict(response.headers)))
        return response

    @wraps(view)
    def cached(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        key = _key(request)
        return (key and _stored(key)) or make(request, key=key, **kwargs)

    return cached


def _key(request: HttpRequest) -> str | None:
    personal = (
        request.user.is_authenticated or "messages" in request.COOKIES or "Authorization" in request.headers
    )
    if personal or request.method not in ("GET", "HEAD"):
        return None
    today, address = timezone.now().date(), request.build_absolute_uri()
    return blake2b(f"{_tables_version()} {today} {address}".encode()).hexdigest()


def _stored(key: str) -> HttpResponse | None:
    stored = caches["pages"].get(key)
    return stored and HttpResponse(stored[0], headers=stored[1])
