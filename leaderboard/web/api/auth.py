"""Bearer tokens. The API ignores cookies, so it needs no CSRF check."""

from typing import Any

from django.contrib.auth.models import AnonymousUser
from django.http import HttpRequest
from ninja.errors import AuthenticationError
from ninja.security import HttpBearer

from leaderboard.models import User
from leaderboard.services.accounts import user_for


class TokenAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User:
        if not (user := user_for(token.strip())):
            raise AuthenticationError
        request.user = user
        return user


def _as_visitor(request: HttpRequest) -> bool:
    request.user = AnonymousUser()
    return True


TOKEN = TokenAuth()
# Options for an endpoint that visitors may call too; the empty requirement says so in the schema.
PUBLIC: dict[str, Any] = {"auth": [TOKEN, _as_visitor], "openapi_extra": {"security": [{}]}}
