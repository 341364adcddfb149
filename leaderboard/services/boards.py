"""Changing a board's settings. Its truth has the package `truth`."""

from leaderboard.core.audit import change, changing_tables
from leaderboard.models import Board, Entry, User

from .lifecycle import Transition, apply


def save_board(board: Board, by: User | None, why: str, **values: object) -> Board:
    """Change a board's settings, and with them the figures that its rows show and are ranked by."""
    with changing_tables():
        change(board, by, why, **values)
        if values.keys() & {"closes", "ranking_metric"}:
            apply(Transition.RESCORE, Entry.objects.filter(board=board), by, why)
    return board
