import hashlib
import secrets
from collections.abc import Iterable

from django.conf import settings
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import Group
from django.db import transaction
from django.utils import timezone

from leaderboard.core.audit import first_time
from leaderboard.core.errors import Refusal
from leaderboard.models import ApiToken, User
from leaderboard.models.accounts import CURATORS

FIRST_CURATOR = "curator@localhost"
MOST_TOKENS = 50


def has_verified_email(user: User) -> bool:
    """True as well on a site that cannot send the link."""
    return not settings.EMAIL_CONFIGURED or user.emailaddress_set.filter(verified=True).exists()


def require_verified_email(user: User) -> None:
    if not has_verified_email(user):
        message = "Verify your email address first: follow our link, or ask for a new one under Account."
        raise Refusal(message, "unverified_email", 403)


def curators_group() -> Group:
    return Group.objects.get_or_create(name=CURATORS)[0]


@transaction.atomic
def appoint(users: Iterable[User], by: User, why: str) -> list[User]:
    new = [user for user in users if not user.is_staff]
    # Anybody can sign up with an address that is not theirs.
    if unverified := [user.email for user in new if not has_verified_email(user)]:
        raise Refusal(f"{', '.join(unverified)} must verify the address first.")
    curators_group().user_set.add(*new)
    LogEntry.objects.log_actions(by.pk, new, CHANGE, f"Appointed curator: {why}")
    return new


@transaction.atomic
def dismiss(users: Iterable[User], by: User, why: str) -> list[User]:
    leaving = [user for user in users if user.is_staff and not user.is_superuser]
    if by in leaving:
        raise Refusal("Another curator has to dismiss you, so that the site always keeps one.")
    curators_group().user_set.remove(*leaving)
    LogEntry.objects.log_actions(by.pk, leaving, CHANGE, f"Dismissed as curator: {why}")
    return leaving


@transaction.atomic
def make_first_curator() -> str | None:
    """Once in a site's life, make a curator account and return its password."""
    if not first_time("curator") or User.objects.filter(email=FIRST_CURATOR).exists():
        return None
    password = secrets.token_urlsafe(12)
    User.objects.create_user(FIRST_CURATOR, password).groups.add(curators_group())
    return password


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
