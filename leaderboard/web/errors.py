"""Refusals and errors as responses: a page for a person, one shape of JSON for a program."""

import logging
import sys

from django.core.exceptions import RequestDataTooBig
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse, UnreadablePostError
from django.shortcuts import render

from leaderboard.core.errors import Refusal, is_disk_full
from leaderboard.core.storage import StorageUnavailable

logger = logging.getLogger(__name__)
DISK_FULL = (
    "The server's disk is full, so nothing was stored and nothing counted against your quota. "
    "Please try again later, or tell the curators."
)
UNAVAILABLE = "The site cannot reach its {} just now. Please try again in a minute."


def wants_json(request: HttpRequest) -> bool:
    return request.path.startswith("/api/v1") or request.headers.get("Accept") == "application/json"


def refuse(request: HttpRequest, refusal: Refusal, *, bare: bool = False) -> HttpResponse:
    """A `bare` page does not show who is signed in, and so needs no database and no middleware."""
    response: HttpResponse
    if wants_json(request):
        error = {"code": refusal.code, "message": refusal.message, "fields": refusal.fields}
        response = JsonResponse({"error": error}, status=refusal.status)
    elif bare:
        response = render(None, "operations/error.html", {"refusal": refusal}, status=refusal.status)
    else:
        response = render(request, "refusal.html", {"refusal": refusal}, status=refusal.status)
    if refusal.retry_after is not None:
        response["Retry-After"] = refusal.retry_after
    return response


def explain_outage(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    if isinstance(error, UnreadablePostError):
        return refuse(
            request, Refusal("The upload broke off. Nothing was counted.", "cut_off", 400), bare=True
        )
    if is_disk_full(error):
        refusal = Refusal(DISK_FULL, "disk_full", 507)
    elif isinstance(error, StorageUnavailable | OperationalError | InterfaceError):
        part = "file storage" if isinstance(error, StorageUnavailable) else "database"
        refusal = Refusal(UNAVAILABLE.format(part), "unavailable", 503, retry_after=10)
    else:
        return None
    logger.error("%s %r: %r", request.method, request.path, error)
    return refuse(request, refusal, bare=True)


def server_error(request: HttpRequest) -> HttpResponse:
    crash = Refusal(
        "Something went wrong on our side, and has been logged. Please try again.", "server_error", 500
    )
    return explain_outage(request, sys.exception()) or refuse(request, crash, bare=True)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        return refuse(request, Refusal("The form holds too much text.", "too_large", 413), bare=True)
    message = "The request is malformed, holds too many fields or files, or is meant for another host."
    return refuse(request, Refusal(message, "invalid", 400), bare=True)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    message = "There is nothing at this address, or it is private to another account."
    return refuse(request, Refusal(message, "not_found", 404))


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return refuse(request, Refusal("Your account may not do that.", "forbidden", 403))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = (
        "This form has expired, or your browser blocks this site's cookies. "
        "Go back, reload the page and send it again."
    )
    return refuse(request, Refusal(message, "csrf", 403))


def wrong_method(request: HttpRequest, allowed: str) -> HttpResponse:
    refusal = Refusal(f"This address takes only {allowed}.", "method_not_allowed", 405)
    response = refuse(request, refusal, bare=True)
    response["Allow"] = allowed
    return response
