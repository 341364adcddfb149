"""What an entry's owner can do. The pages and the API both come through here."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from django.conf import settings
from django.utils import timezone

from leaderboard.core.audit import change, change_entries, changing_tables
from leaderboard.core.errors import Refusal
from leaderboard.core.mail import notify
from leaderboard.models import Entry, Reference, Submission, User
from leaderboard.models.entries import EntryQuerySet

from .accounts import require_verified_email
from .quota import RATE_WINDOW, require_rate
from .references import add_reference

State = Entry.State
# Only its owner brings back a withdrawn entry, so no curator's action leads out of that state.
IN_PLAY = (State.LISTED, State.WAITING)
SET_ASIDE = (State.HIDDEN, State.MERGED, State.DECLINED)
Details = dict[str, Any]
"""Entry fields by name; `ref` and `src` may be unsaved references."""


def _needs_review(entry: Entry, user: User) -> bool:
    return entry.board.review and not user.is_staff


def _require_calm(user: User) -> None:
    if not user.is_staff:
        now, message = timezone.now(), "That is too many changes to entries in one hour."
        recent = Entry.history.filter(history_user=user, history_date__gt=now - RATE_WINDOW)
        require_rate(
            recent.values_list("history_date", flat=True), settings.ENTRY_CHANGES_PER_HOUR, now, message
        )


def _with_keys(entry: Entry, details: Details, user: User) -> Details:
    return {
        name: add_reference(v, user, entry).key if isinstance(v, Reference) else v
        for name, v in details.items()
    }


def offer(entry: Entry, user: User, details: Details) -> Entry:
    """Put an entry in its table or, where the board asks for it, in the review queue."""
    require_verified_email(user)
    _require_calm(user)
    with changing_tables():
        state = State.WAITING if _needs_review(entry, user) else State.LISTED
        return change(
            entry, user, "Added by its owner", **_with_keys(entry, details, user), state=state, verdict=""
        )


def publish(submission: Submission, user: User, details: Details) -> Entry:
    with changing_tables():
        submission.refresh_from_db()
        if not submission.evaluation_id:
            raise Refusal(f"Only a scored result can join a table; this one is {submission.status}.")
        if submission.rescore_error:
            raise Refusal("This file no longer fits the board's truth, so it cannot join the table.")
        entry = Entry.objects.filter(submission=submission).first()
        if entry and entry.state in (State.LISTED, State.WAITING):
            return revise(entry, user, details)
        if entry:
            _require_editable(entry)
        else:
            entry = Entry(
                board=submission.board,
                origin=Entry.Origin.SCORED,
                owner=user,
                method=submission.method,
                submission=submission,
                evaluation_id=submission.evaluation_id,
            )
        attempts = user.submissions.filter(board=submission.board, status=Submission.Status.SCORED).count()
        return _keep_past_anonymous(offer(entry, user, {**details, "attempts": attempts}))


def revise(entry: Entry, user: User, details: Details) -> Entry:
    """Edit an entry. While an edit of listed text waits for review, the table keeps the approved text."""
    _require_calm(user)
    with changing_tables():
        entry.refresh_from_db()
        _require_editable(entry)
        wanted = {**(entry.proposed or {}), **_with_keys(entry, details, user)}
        changes = {name: value for name, value in wanted.items() if value != getattr(entry, name)}
        # Curators have seen the names already, and hiding them must not wait.
        at_once = {"anonymous": changes.pop("anonymous")} if "anonymous" in changes else {}
        if entry.state == State.LISTED and _needs_review(entry, user):
            values = {**at_once, "proposed": changes or None}
        else:
            values = {**at_once, **changes, "proposed": None}
        if all(value == getattr(entry, name) for name, value in values.items()):
            return entry
        if entry.state == State.DECLINED and changes:
            return _keep_past_anonymous(offer(entry, user, values))
        verdict = "" if changes else entry.verdict
        return _keep_past_anonymous(change(entry, user, "Edited by its owner", **values, verdict=verdict))


def withdraw(entry: Entry, user: User) -> Entry:
    with changing_tables():
        entry.refresh_from_db()
        _require_editable(entry)
        if entry.state == State.WITHDRAWN:
            return entry
        # The owner speaks for nobody else's result, such as a paper's row that was merged into this one.
        others = Entry.objects.filter(merged_into=entry, state=State.MERGED).exclude(owner=user)
        restore(others, user, "The entry that it was merged into was withdrawn")
        return change(entry, user, "Withdrawn by its owner", state=State.WITHDRAWN, proposed=None)


def _require_editable(entry: Entry) -> None:
    if entry.state in (State.HIDDEN, State.MERGED):
        raise Refusal(f"This entry is {entry.get_state_display()}; only a curator can change it now.")


def _keep_past_anonymous(entry: Entry) -> Entry:
    """Past tables and the change history must not show a name that today's table withholds."""
    if entry.anonymous:
        entry.history.update(anonymous=True, year=entry.year)
    return entry


def edit(chosen: EntryQuerySet, by: User, why: str, values: Mapping[str, object]) -> list[Entry]:
    with changing_tables():
        entries = [
            entry
            for entry in chosen.select_related("owner", "board")
            if any(getattr(entry, name) != value for name, value in values.items())
        ]
        for entry in entries:
            for name, value in values.items():
                setattr(entry, name, value)
        change_entries(entries, by, why, list(values))
    return entries


def hide(chosen: EntryQuerySet, by: User, why: str) -> list[Entry]:
    with changing_tables():
        hideable = chosen.filter(state__in=[*IN_PLAY, State.DECLINED])
        entries = edit(hideable, by, why, {"state": State.HIDDEN, "verdict": why})
        tell_owners(entries, "Hidden", "A curator has taken this out of its table:", why)
    return entries


def restore(chosen: EntryQuerySet, by: User, why: str) -> list[Entry]:
    """Back to the table or, for text that was never approved, to the review queue."""
    with changing_tables():
        aside = chosen.filter(state__in=SET_ASIDE)
        past = Entry.history.filter(id__in=aside.values("pk"), state__in=IN_PLAY).order_by("history_id")
        last_state = dict(past.values_list("id", "state"))
        entries = list(aside.select_related("owner", "board"))
        for entry in entries:
            entry.state, entry.verdict, entry.merged_into = last_state.get(entry.pk, State.WAITING), "", None
        change_entries(entries, by, why, ["state", "verdict", "merged_into"])
        tell_owners(entries, "Restored", "A curator has restored this:")
    return entries


def merge(chosen: EntryQuerySet, by: User, why: str, kept: Entry) -> list[Entry]:
    """The others leave the table, and their addresses lead to `kept`."""
    with changing_tables():
        kept.refresh_from_db()
        if not kept.is_listed:
            raise Refusal("The entry to keep must be one that is in the table.")
        if chosen.exclude(board=kept.board).exists():
            raise Refusal("Only entries of one board can be merged.")
        others = chosen.exclude(pk=kept.pk).exclude(state=State.WITHDRAWN)
        entries = edit(others, by, why, {"state": State.MERGED, "merged_into": kept, "verdict": why})
        tell_owners(entries, "Merged", "A curator has merged this into another entry:", why)
    return entries


def tell_owners(entries: Iterable[Entry], outcome: str, news: str, reason: str = "") -> None:
    """One letter for each owner, however many of their entries it concerns."""
    owned = defaultdict(list)
    for entry in entries:
        if entry.owner:
            owned[entry.owner].append(entry)
    for owner, own in owned.items():
        subject = f"{outcome}: {own[0].method if len(own) == 1 else f'{len(own)} entries'}"
        notify([owner], subject, "verdict", entries=own, news=news, reason=reason)
