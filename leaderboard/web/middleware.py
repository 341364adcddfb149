"""Refuses oversized requests before their body is read, and puts refusals and outages into words."""

from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import filesizeformat
from django.utils.deprecation import MiddlewareMixin

from leaderboard.core.errors import Refusal
from leaderboard.models import Edition
from scoring.reading.limits import MAX_LABEL_FILE_BYTES

from .errors import explain_outage, refuse, wrong_method

FORM_BYTES = 2**20
UPLOAD_VIEWS = {"submit", "api:submit"}


def body_limit(request: HttpRequest) -> int:
    assert request.resolver_match
    if request.resolver_match.view_name in UPLOAD_VIEWS:
        # The board is named inside the body, so here only the roomiest board's limit can apply.
        editions = Edition.objects.with_truth()
        return FORM_BYTES + max((edition.max_upload_bytes for edition in editions), default=0)
    return FORM_BYTES + (MAX_LABEL_FILE_BYTES if request.user.is_staff else 0)


class RequestGuard(MiddlewareMixin):
    def process_view(self, request: HttpRequest, *_: object) -> HttpResponse | None:
        if "%00" in request.META.get("QUERY_STRING", "") or "\0" in request.path:
            return refuse(request, Refusal("The address holds a null character.", "invalid", 400))
        if "Transfer-Encoding" in request.headers:
            # Django would take the body for empty.
            message = "Send the request with a Content-Length, not in chunks."
            return refuse(request, Refusal(message, "length_required", 411))
        length = request.META.get("CONTENT_LENGTH") or "0"
        if length.isdecimal() and int(length) > FORM_BYTES and int(length) > (limit := body_limit(request)):
            message = f"That is {filesizeformat(length)}, and the limit here is {filesizeformat(limit)}."
            return refuse(request, Refusal(message, "too_large", 413))
        return None

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if isinstance(exception, Refusal):
            return refuse(request, exception)
        return explain_outage(request, exception)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if response.status_code >= 400:
            # Django leaves the part of a file that it was receiving on the disk, until garbage is collected.
            for handler in request.upload_handlers:
                handler.upload_interrupted()
        return wrong_method(request, response["Allow"]) if response.status_code == 405 else response
