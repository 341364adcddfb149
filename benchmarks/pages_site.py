"""The real site, plus what `benchmarks.pages` needs: a constant view, and a way past the charts' cache."""

from importlib import import_module

from django.conf import settings
from django.core.signals import request_started
from django.http import HttpRequest, HttpResponse
from django.urls import path

from leaderboard.wsgi import application

__all__ = ["application"]

_pages: dict[str, bytes] = {}


def constant(request: HttpRequest, name: str) -> HttpResponse:
    if name not in _pages:
        _pages[name] = (settings.DATA_DIR / f"{name}.html").read_bytes()
    return HttpResponse(_pages[name])


def forget_charts(environ: dict[str, str], **_: object) -> None:
    if "fresh=" in environ["QUERY_STRING"]:
        import_module("leaderboard.web.pages.exports").DRAWN.values.clear()


import_module(settings.ROOT_URLCONF).urlpatterns.insert(0, path("constant/<slug:name>/", constant))
request_started.connect(forget_charts)
