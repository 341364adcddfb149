from django.http import HttpRequest

from leaderboard.models import User


class SignedInRequest(HttpRequest):
    """The type of a request behind `login_required`."""

    user: User
