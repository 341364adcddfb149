"""The Curators group. Membership is all that the admin asks for."""

import secrets
from collections.abc import Iterable

from django.contrib.admin.models import CHANGE, LogEntry
from django.contrib.auth.models import Group
from django.db import transaction

from ..literature.seeding import first_time
from ..models import User
from ..models.accounts import CURATORS
from ..refusals import Refusal
from .access import has_verified_email

FIRST_CURATOR = "curator@localhost"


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
