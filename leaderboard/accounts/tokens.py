"""API tokens. Only their SHA-256 is stored; being long and random, they need no slow hash."""

import hashlib
import secrets

from django.utils import timezone

from ..models import ApiToken, User


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def create_token(user: User, name: str) -> tuple[ApiToken, str]:
    secret = f"anno_{secrets.token_urlsafe(32)}"
    return user.tokens.create(name=name, digest=_digest(secret)), secret


def user_for(secret: str) -> User | None:
    token = (
        ApiToken.objects.select_related("user").filter(digest=_digest(secret), user__is_active=True).first()
    )
    if token and token.last_used != (today := timezone.localdate()):
        ApiToken.objects.filter(pk=token.pk).update(last_used=today)
    return token.user if token else None
