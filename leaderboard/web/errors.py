"""Errors that no view raises on purpose, in the same shape as a refusal."""

import logging
import sys

from django.core.exceptions import RequestDataTooBig
from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, UnreadablePostError
from django.template.loader import render_to_string

from leaderboard.core.errors import Refusal, is_disk_full, wants_json
from leaderboard.core.storage import StorageUnavailable

logger = logging.getLogger(__name__)
DISK_FULL = (
    "The server's disk is full, so nothing was stored and nothing counted against your quota. "
    "Please try again later, or tell the curators."
)
UNAVAILABLE = "The site cannot reach its {} just now. Please try again in a minute."


def _respond(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    if wants_json(request):
        return refusal.response(request)
    # Without the request, since finding its user needs a database and middleware that may not be there.
    return HttpResponse(
        render_to_string("operations/error.html", {"refusal": refusal}), status=refusal.status
    )


def explain_outage(request: HttpRequest, error: BaseException | None) -> HttpResponse | None:
    if isinstance(error, UnreadablePostError):
        return _respond(request, Refusal("The upload broke off. Nothing was counted.", "cut_off", 400))
    if is_disk_full(error):
        refusal = Refusal(DISK_FULL, "disk_full", 507)
    elif isinstance(error, StorageUnavailable | OperationalError | InterfaceError):
        part = "file storage" if isinstance(error, StorageUnavailable) else "database"
        refusal = Refusal(UNAVAILABLE.format(part), "unavailable", 503, retry_after=10)
    else:
        return None
    logger.error("%s %r: %r", request.method, request.path, error)
    return _respond(request, refusal)


def server_error(request: HttpRequest) -> HttpResponse:
    message = "Something went wrong on our side, and has been logged. Please try again."
    return explain_outage(request, sys.exception()) or _respond(
        request, Refusal(message, "server_error", 500)
    )


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig):
        return _respond(request, Refusal("The form holds too much text.", "too_large", 413))
    message = "The request is malformed, holds too many fields or files, or is meant for another host."
    return _respond(request, Refusal(message, "invalid", 400))


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return Refusal("Your account may not do that.", "forbidden", 403).response(request)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    message = (
        "This form has expired, or your browser blocks this site's cookies. "
        "Go back, reload the page and send it again."
    )
    return Refusal(message, "csrf", 403).response(request)


def wrong_method(request: HttpRequest, allowed: str) -> HttpResponse:
    response = _respond(request, Refusal(f"This address takes only {allowed}.", "method_not_allowed", 405))
    response["Allow"] = allowed
    return response
