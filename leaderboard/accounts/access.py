from django.conf import settings
from django.http import HttpRequest

from ..models import User
from ..refusals import Refusal


class SignedInRequest(HttpRequest):
    """The type of a request behind `login_required`."""

    user: User


def require_verified_email(user: User) -> None:
    if settings.EMAIL_CONFIGURED and not user.emailaddress_set.filter(verified=True).exists():
        message = "Verify your email address first: follow our link, or ask for a new one under Account."
        raise Refusal(message, "unverified_email", 403)
