"""Accounts: their addresses, roles and API tokens."""

import hashlib
import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.models import Group
from django.contrib.sessions.models import Session
from django.db import IntegrityError, transaction
from django.utils import timezone

from leaderboard.core.audit import first_time
from leaderboard.core.errors import Refusal
from leaderboard.core.mail import notify
from leaderboard.models import ApiToken, User
from leaderboard.models.accounts import CURATORS

FIRST_CURATOR = "curator@localhost"
MOST_TOKENS = 50
TOKEN_PREFIX = "anno_"
ADDRESS_TAKEN = "An account has this address already. If it is yours, sign in to it, or reset its password."


def belongs_to_another(email: str, user: User) -> bool:
    return User.objects.filter(email=email.lower()).exclude(pk=user.pk).exists()


@contextmanager
def claiming_address() -> Iterator[None]:
    """A transaction that gives an account its address, unless another request has just taken that."""
    try:
        with transaction.atomic():
            yield
    except IntegrityError as error:
        raise Refusal(ADDRESS_TAKEN) from error


@claiming_address()
def replace_address(user: User, email: str, *, verified: bool) -> Any:
    """Make `email` the account's only address, and return allauth's record of it."""
    user.email = email
    user.save(update_fields=["email"])
    user.emailaddress_set.all().delete()
    return user.emailaddress_set.create(email=email, verified=verified, primary=True)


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
    if suspended := [user.email for user in new if not user.is_active]:
        raise Refusal(f"Reinstate {', '.join(suspended)} first.")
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


def suspend(users: Iterable[User], by: User, why: str) -> list[User]:
    """Stop accounts from signing in and from using their tokens. Their entries stay as they are."""
    active = [user for user in users if user.is_active]
    if curators := [user.email for user in active if user.is_staff]:
        raise Refusal(f"Dismiss {', '.join(curators)} as curator first.")
    return _set_suspended(active, by, why, suspended=True)


def reinstate(users: Iterable[User], by: User, why: str) -> list[User]:
    """Their old sessions and tokens end for good, since a stolen one may be why they were suspended."""
    suspended = [user for user in users if not user.is_active]
    ids = {str(user.pk) for user in suspended}
    # A session names its user only inside its encoded data. Reading them all must hold no lock.
    theirs = [it.pk for it in Session.objects.iterator() if it.get_decoded().get(SESSION_KEY) in ids]
    Session.objects.filter(pk__in=theirs).delete()
    ApiToken.objects.filter(user__in=suspended).delete()
    return _set_suspended(suspended, by, why, suspended=False)


@transaction.atomic
def _set_suspended(users: list[User], by: User, why: str, *, suspended: bool) -> list[User]:
    word = "suspended" if suspended else "reinstated"
    User.objects.filter(pk__in=[user.pk for user in users]).update(is_active=not suspended)
    LogEntry.objects.log_actions(by.pk, users, CHANGE, f"{word.capitalize()}: {why}")
    notify(users, f"Your account has been {word}", "suspension", suspended=suspended, reason=why)
    return users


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


@transaction.atomic
def create_token(user: User, name: str, secret: str = "") -> tuple[ApiToken, str]:
    """A token and its secret. A caller that gives the same `secret` again gets the same token."""
    # The lock makes parallel requests count one after the other.
    if not User.objects.select_for_update(no_key=True).filter(pk=user.pk, is_active=True).first():
        raise Refusal("This account has been suspended or deleted.", "suspended", 403)
    secret = secret or TOKEN_PREFIX + secrets.token_urlsafe(32)
    if token := find_token(secret):
        return token, secret
    if user.tokens.count() >= MOST_TOKENS:
        raise Refusal(f"An account can have {MOST_TOKENS} tokens. Revoke one first.")
    return user.tokens.create(name=name, digest=_digest(secret)), secret


def find_token(secret: str) -> ApiToken | None:
    return ApiToken.objects.select_related("user").filter(digest=_digest(secret)).first()


def user_for(secret: str) -> User | None:
    if not (token := find_token(secret)):
        return None
    if not token.user.is_active:
        raise Refusal("A curator has suspended this account.", "suspended", 403)
    if token.last_used != (today := timezone.localdate()):
        ApiToken.objects.filter(pk=token.pk).update(last_used=today)
    return token.user
