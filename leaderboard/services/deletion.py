"""Deleting a dataset, a board or a reference that nothing has used."""

from leaderboard.core.audit import changing_tables, remove
from leaderboard.core.errors import Refusal
from leaderboard.models import Board, Dataset, Entry, Reference, User

from .literature.references import use_of


def obstacle_to_deleting(thing: Board | Dataset | Reference) -> str:
    """Why it cannot be deleted; empty if it can."""
    if isinstance(thing, Reference):
        return use_of(thing)
    if isinstance(thing, Dataset):
        return "It has a board." if thing.boards.exists() else ""
    used = thing.editions.exists() or thing.submissions.exists() or Entry.history.filter(board=thing).exists()
    return "It has truth or entries. Close it instead." if used else ""


def require_deletable(thing: Board | Dataset | Reference) -> None:
    if obstacle := obstacle_to_deleting(thing):
        raise Refusal(f"“{thing}” cannot be deleted. {obstacle}")


def delete(thing: Board | Dataset | Reference, by: User, why: str) -> None:
    with changing_tables():
        require_deletable(thing)
        remove(thing, by, why)
