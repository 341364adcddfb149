from django.http import HttpRequest

from leaderboard.models import User


class SignedInRequest(HttpRequest):
    """The type of a request behind `login_required`."""

    user: User


def id_in(text: str) -> int | None:
    """The number that a parameter holds, cut to what a database can compare; None if it holds none."""
    return int(text[:18]) if text[:18].isdecimal() else None
