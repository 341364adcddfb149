from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from leaderboard.models import Board, User


class SignedInRequest(HttpRequest):
    """The type of a request behind `login_required`."""

    user: User


def id_in(text: str) -> int | None:
    """The number that a parameter holds, cut to what a database can compare; None if it holds none."""
    return int(text[:18]) if text[:18].isdecimal() else None


def challenge_or_404(slug: str) -> Board:
    return get_object_or_404(Board.objects.challenges().with_editions(), slug=slug)
