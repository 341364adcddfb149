from django.conf import settings
from django.http import HttpRequest

from ..models import User
from ..refusals import Refusal


class SignedInRequest(HttpRequest):
    """The type of a request behind `login_required`."""

    user: User


def has_verified_email(user: User) -> bool:
    """True as well on a site that cannot send the link."""
    return not settings.EMAIL_CONFIGURED or user.emailaddress_set.filter(verified=True).exists()


def require_verified_email(user: User) -> None:
    if not has_verified_email(user):
        message = "Verify your email address first: follow our link, or ask for a new one under Account."
        raise Refusal(message, "unverified_email", 403)
