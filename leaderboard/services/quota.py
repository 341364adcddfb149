"""How often a user may ask a board for a score."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings

from leaderboard.core.errors import Refusal
from leaderboard.core.times import near_time_in_words
from leaderboard.models import Board, Submission, User

WINDOW = timedelta(hours=24)
RATE_WINDOW = timedelta(hours=1)


@dataclass(frozen=True)
class Allowance:
    limit: int
    left: int
    next_slot: datetime | None
    """When `left` next grows; None if nothing is spent."""


def _allowance(limit: int, spent: list[datetime], window: timedelta) -> Allowance:
    # A lowered limit can leave more spent than allowed; all of the excess has to expire first.
    counting = sorted(spent)[-limit:] if limit else []
    return Allowance(limit, limit - len(counting), counting[0] + window if counting else None)


def allowances(user: User, boards: list[Board], now: datetime) -> dict[Board, Allowance]:
    """Empty for a curator, who has no quota. An upload holds its slot while it waits to be scored."""
    if user.is_staff:
        return {}
    recent = user.submissions.filter(created__gt=now - WINDOW).exclude(status__in=Submission.UNSCORED)
    spent = list(recent.values_list("board", "created"))
    return {
        board: _allowance(board.daily_quota, [created for pk, created in spent if pk == board.pk], WINDOW)
        for board in boards
    }


def refusal_until(opens: datetime, now: datetime, message: str, code: str) -> Refusal:
    """The refusal of a quota that is used up. Its message goes on with “at” and the time."""
    seconds = math.ceil((opens - now).total_seconds())
    return Refusal(f"{message} at {near_time_in_words(opens)}.", code, 429, retry_after=seconds)


def _require(allowance: Allowance, now: datetime, message: str, code: str) -> None:
    if allowance.left:
        return
    if not allowance.next_slot:
        raise Refusal(message, code, 429)
    raise refusal_until(allowance.next_slot, now, f"{message} The next slot opens", code)


def require_rate(times: Iterable[datetime], limit: int, now: datetime, message: str) -> None:
    """Refuse once `times`, which are all within the last `RATE_WINDOW`, have reached the limit."""
    _require(_allowance(limit, list(times), RATE_WINDOW), now, message, "rate_limit")


def require_slot(user: User, board: Board, now: datetime) -> None:
    if not (allowance := allowances(user, [board], now).get(board)):
        return
    used = f"You have used your {allowance.limit} scored uploads in 24 hours on {board}."
    _require(allowance, now, used if allowance.limit else f"Only curators may upload to {board}.", "quota")
    rejected = user.submissions.filter(created__gt=now - RATE_WINDOW, status__in=Submission.UNSCORED)
    spent = list(rejected.values_list("created", flat=True))
    message = (
        f"{len(spent)} of your files were refused within an hour. `annoscore check` tests one at your desk."
    )
    require_rate(spent, settings.REJECTIONS_PER_HOUR, now, message)
