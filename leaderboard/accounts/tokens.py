"""API tokens. Only their SHA-256 is stored; being long and random, they need no slow hash."""

import hashlib
import secrets

from django import forms
from django.utils import timezone

from ..models import ApiToken, User
from ..refusals import Refusal
from ..text_fields import LineField

MOST_TOKENS = 50


class TokenForm(forms.Form):
    name = LineField(label="Name of a new token", max_length=60)


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def create_token(user: User, name: str) -> tuple[ApiToken, str]:
    if user.tokens.count() >= MOST_TOKENS:
        raise Refusal(f"An account can have {MOST_TOKENS} tokens. Revoke one first.")
    secret = f"anno_{secrets.token_urlsafe(32)}"
    return user.tokens.create(name=name, digest=_digest(secret)), secret


def user_for(secret: str) -> User | None:
    token = (
        ApiToken.objects.select_related("user").filter(digest=_digest(secret), user__is_active=True).first()
    )
    if token and token.last_used != (today := timezone.localdate()):
        ApiToken.objects.filter(pk=token.pk).update(last_used=today)
    return token.user if token else None
