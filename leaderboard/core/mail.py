"""Email. The worker sends every letter, so that no page waits for the mail server or fails with it."""

import smtplib
from collections.abc import Iterable

from django.conf import settings
from django.core.mail import send_mail
from django.db import transaction
from django.template.loader import render_to_string

from leaderboard.models import User

from .background import TryAgain, background
from .errors import Refusal
from .logs import without_keys


def notify(users: Iterable[User], subject: str, template: str, **context: object) -> None:
    """Write to each user apart. Nothing is sent if the present transaction is rolled back."""
    body = render_to_string(f"email/{template}.txt", {"site_url": settings.SITE_URL, **context})
    subject = settings.ACCOUNT_EMAIL_SUBJECT_PREFIX + " ".join(subject.split())
    for user in users:
        queue_letter(user, user.email, subject, body)


def queue_letter(user: User | None, to: str, subject: str, body: str) -> None:
    if settings.EMAIL_CONFIGURED:
        send_letter.defer(f"Letter to {to}: {subject}", user, to=to, subject=subject, body=body)
    else:
        # With no mail server to wait for, the letter is printed or dropped at once.
        transaction.on_commit(lambda: send_letter.run(to, subject, body), robust=True)


@background(tries=12, light=True)
def send_letter(to: str, subject: str, body: str) -> None:
    """Twelve tries last about a day. Only a final refusal of the address or the letter ends them early."""
    try:
        send_mail(subject, body, None, [to])
    except smtplib.SMTPRecipientsRefused as error:
        raise _answer_as_error(*next(iter(error.recipients.values()))) from error
    except smtplib.SMTPDataError as error:
        raise _answer_as_error(error.smtp_code, error.smtp_error) from error
    except OSError as error:
        raise TryAgain(f"The mail server did not take it: {error}") from error


def _answer_as_error(code: int, text: bytes | str) -> Exception:
    words = text.decode(errors="replace") if isinstance(text, bytes) else text
    # A spam filter may quote the link that it objects to, and curators read this.
    return (Refusal if code >= 500 else TryAgain)(f"The mail server answered: {code} {without_keys(words)}")
