"""The API, and its one shape of error."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.parser import Parser

from ..refusals import Refusal, not_found
from . import account, analysis, boards, entries, submissions
from .auth import TOKEN


class JsonOrForm(Parser):
    """`curl -d anonymous=true` must not be taken for a request without details."""

    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        is_form = request.content_type in ("application/x-www-form-urlencoded", "multipart/form-data")
        if is_form and request.method == "POST" and not request.body.startswith(b"{"):
            return request.POST.dict()
        return super().parse_body(request)


api = NinjaAPI(
    title="AnnoBoard API", version="1", urls_namespace="api", auth=TOKEN, parser=JsonOrForm(), docs_url=None
)
for part in (boards, submissions, entries, analysis, account):
    api.add_router("", part.router)
api.add_exception_handler(Http404, not_found)  # type: ignore[arg-type]


@api.exception_handler(Refusal)
def _refused(request: HttpRequest, refusal: Refusal) -> HttpResponse:
    return refusal.response(request)


@api.exception_handler(AuthenticationError)
def _unauthenticated(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    message = "Send a valid token as “Authorization: Bearer TOKEN”. You can make one under Account."
    response = Refusal(message, "unauthenticated", 401).response(request)
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(HttpError)
def _unreadable(request: HttpRequest, error: HttpError) -> HttpResponse:
    return Refusal(error.message, "invalid", error.status_code).response(request)


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    fields = {str(problem["loc"][-1]): [problem["msg"]] for problem in error.errors}
    message = "\n".join(f"{name}: {text}" for name, [text] in fields.items())
    return Refusal(message, "invalid", 422, fields=fields).response(request)
