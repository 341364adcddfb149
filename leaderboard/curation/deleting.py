"""Deleting what was made by mistake and never used."""

from ..changes import changing_tables
from ..models import Board, Dataset, Entry, Reference, User
from ..refusals import Refusal
from .references import use_of


def obstacle(thing: Board | Dataset | Reference) -> str:
    """Why it cannot be deleted; empty if it can."""
    if isinstance(thing, Reference):
        return use_of(thing)
    if isinstance(thing, Dataset):
        return "It has a board." if thing.boards.exists() else ""
    used = thing.editions.exists() or Entry.history.filter(board=thing).exists()
    return "It has truth or entries. Close it instead." if used else ""


def delete(thing: Board | Dataset | Reference, by: User, why: str) -> None:
    with changing_tables():
        if reason := obstacle(thing):
            raise Refusal(f"“{thing}” cannot be deleted. {reason}")
        vars(thing).update(_history_user=by, _change_reason=why)
        thing.delete()
