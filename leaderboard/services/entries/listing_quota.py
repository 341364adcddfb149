"""How many rows an account may list where the truth is hidden.

Listing a row is the only way to learn a figure of the held-back labels, so it is scarce. An entry counts from
the moment it is first listed, by whatever transition, and withdrawing it gives nothing back.
"""

from datetime import datetime, timedelta

from django.db.models import QuerySet

from leaderboard.core.errors import Refusal
from leaderboard.models import Board, Entry, Submission, User
from leaderboard.services.quota import refusal_until

WINDOW = timedelta(days=30)


def applies_to(submission: Submission) -> bool:
    """Whether listing this result counts against its owner's quota."""
    edition, owner = submission.edition, submission.owner
    return bool(edition and edition.current.hidden and owner and not owner.is_staff)


def _counted(user: User, board: Board) -> QuerySet[Entry]:
    return user.entries.filter(board=board, edition__truth__hidden=True)


def recent_listings(user: User, board: Board, now: datetime) -> list[datetime]:
    recent = _counted(user, board).filter(first_listed__gt=now - WINDOW).order_by("first_listed")
    return [when for when in recent.values_list("first_listed", flat=True) if when]


def listings_left(user: User, board: Board, now: datetime) -> int:
    """An entry holds its place while it waits for review."""
    waiting = _counted(user, board).filter(state=Entry.State.WAITING, first_listed=None).count()
    return max(0, board.listing_quota - len(recent_listings(user, board, now)) - waiting)


def require_listing(user: User, board: Board, now: datetime) -> None:
    if listings_left(user, board, now):
        return
    limit, listed = board.listing_quota, recent_listings(user, board, now)
    if not limit:
        raise Refusal(f"Only curators may list rows on {board}.", "listing_quota", 429)
    message = f"The labels of {board} are hidden, so an account may list {limit} of its results in 30 days."
    if len(listed) < limit:
        message += " Your entries that wait for review count too. Withdraw one of those to offer this."
        raise Refusal(message, "listing_quota", 429)
    raise refusal_until(listed[-limit] + WINDOW, now, f"{message} You can list another", "listing_quota")
