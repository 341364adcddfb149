"""The Curators group."""

import secrets

from django.contrib.auth.models import Group, Permission
from django.db import transaction

from ..literature.seeding import first_time
from ..models import User
from ..models.accounts import CURATORS

FIRST_CURATOR = "curator@localhost"
PERMISSIONS = {
    "dataset": "view add change",
    "board": "view add change",
    "edition": "view add change",
    "entry": "view add change",
    "reference": "view add change delete",
    "submission": "view",
    "evaluation": "view",
}


def curators_group() -> Group:
    group, _ = Group.objects.get_or_create(name=CURATORS)
    codenames = [f"{verb}_{model}" for model, verbs in PERMISSIONS.items() for verb in verbs.split()]
    group.permissions.add(
        *Permission.objects.filter(content_type__app_label="leaderboard", codename__in=codenames)
    )
    return group


@transaction.atomic
def make_first_curator() -> str | None:
    """Once in a site's life, make a curator account and return its password."""
    if not first_time("curator") or User.objects.filter(email=FIRST_CURATOR).exists():
        return None
    password = secrets.token_urlsafe(12)
    User.objects.create_user(FIRST_CURATOR, password).groups.add(curators_group())
    return password
