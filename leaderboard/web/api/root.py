"""The API, and its one shape of error."""

import json
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.parser import Parser

from leaderboard.core.errors import Refusal
from leaderboard.web.caching import cached_for_visitors
from leaderboard.web.errors import not_found, refuse

from . import account, boards, challenges, comparison, entries, submissions
from .auth import TOKEN


class JsonOrForm(Parser):
    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        """`curl -d anonymous=true` must not be taken for a request without details."""
        if request.content_type == "multipart/form-data" and request.method == "POST":
            return request.POST.dict()
        if request.content_type == "application/x-www-form-urlencoded" and request.body.lstrip()[:1] != b"{":
            return QueryDict(request.body).dict()
        data = super().parse_body(request)
        # JSON can spell half of a surrogate pair, which no database stores.
        json.dumps(data, ensure_ascii=False).encode()
        return data

    def parse_querydict(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """A page's filter form puts its empty fields into the address too."""
        return {name: value for name, value in super().parse_querydict(*args, **kwargs).items() if value}


api = NinjaAPI(
    title="AnnoBoard API",
    version="1",
    urls_namespace="api",
    auth=TOKEN,
    parser=JsonOrForm(),
    docs_url=None,
    docs_decorator=cached_for_visitors,  # The schema takes longer to make than a board's page.
)
for part in (boards, submissions, entries, challenges, comparison, account):
    api.add_router("", part.router)
api.add_exception_handler(Http404, not_found)  # type: ignore[arg-type]
api.add_exception_handler(Refusal, refuse)  # type: ignore[arg-type]


@api.exception_handler(AuthenticationError)
def _unauthenticated(request: HttpRequest, error: AuthenticationError) -> HttpResponse:
    message = "Send a valid token as “Authorization: Bearer TOKEN”. You can make one under Account."
    response = refuse(request, Refusal(message, "unauthenticated", 401))
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(HttpError)
def _unreadable(request: HttpRequest, error: HttpError) -> HttpResponse:
    message = f"{error.message}: {error.__cause__}" if error.__cause__ else error.message
    return refuse(request, Refusal(message, "invalid", error.status_code))


@api.exception_handler(ValidationError)
def _invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    fields = {str(problem["loc"][-1]): [problem["msg"]] for problem in error.errors}
    message = "\n".join(f"{name}: {text}" for name, [text] in fields.items())
    return refuse(request, Refusal(message, "invalid", 422, fields=fields))
