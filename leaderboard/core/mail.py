"""Notifications by email."""

import logging
from collections.abc import Iterable

from django.conf import settings
from django.core.mail import send_mass_mail
from django.db import transaction
from django.template.loader import render_to_string

from leaderboard.models import User

logger = logging.getLogger(__name__)


def notify(users: Iterable[User], subject: str, template: str, **context: object) -> None:
    """Email each user apart, once the change is committed. A mail server's fault never undoes the change."""
    body = render_to_string(f"email/{template}.txt", {"site_url": settings.SITE_URL, **context})
    subject = settings.ACCOUNT_EMAIL_SUBJECT_PREFIX + " ".join(subject.split())
    letters = [(subject, body, None, [user.email]) for user in users]

    def send() -> None:
        try:
            send_mass_mail(letters)
        except OSError as error:
            logger.warning("could not send %r: %s", subject, error)

    transaction.on_commit(send)
