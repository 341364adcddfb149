"""Whole responses for visitors, kept until any table changes."""

from collections.abc import Callable
from functools import wraps
from hashlib import blake2b
from typing import Any

from django.core.cache import caches
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from leaderboard.core.pool import quick_queries

LARGEST_CACHED = 2**20


def _tables_version() -> object:
    # Plain SQL, since building the query would cost more than all the rest of a cached response.
    with quick_queries(), connection.cursor() as cursor:
        cursor.execute("SELECT token FROM leaderboard_tablesversion")
        return cursor.fetchone()


def cached_for_visitors(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Only what was made for nobody in particular is stored, so the cache never holds a private row."""

    @wraps(view)
    def cached(request: HttpRequest, **kwargs: Any) -> HttpResponse:
        personal = (
            request.user.is_authenticated
            or "messages" in request.COOKIES
            or "Authorization" in request.headers
        )
        if personal or request.method not in ("GET", "HEAD"):
            return view(request, **kwargs)
        today, address = timezone.now().date(), request.build_absolute_uri()
        key = blake2b(f"{_tables_version()} {today} {address}".encode()).hexdigest()
        if stored := caches["pages"].get(key):
            return HttpResponse(stored[0], headers=stored[1])
        response = view(request, **kwargs)
        if response.status_code == 200 and len(response.content) <= LARGEST_CACHED:
            caches["pages"].set(key, (response.content, dict(response.headers)))
        return response

    return cached
