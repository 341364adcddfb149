"""What an entry's owner can do. The pages and the API both come through here."""

from typing import Any

from django.conf import settings
from django.utils import timezone

from leaderboard.core.audit import changing_tables, recording, values_of
from leaderboard.core.errors import Refusal
from leaderboard.models import Board, Entry, Reference, Submission, User
from leaderboard.models.entries import SETUP, SHOWN_ANONYMOUSLY
from leaderboard.services.accounts import require_verified_email
from leaderboard.services.challenges import participants
from leaderboard.services.lifecycle import Transition, apply
from leaderboard.services.literature.duplicates import KnownResults
from leaderboard.services.literature.references import add_reference
from leaderboard.services.quota import RATE_WINDOW, require_rate

from . import listing_quota
from .curation import restore

State = Entry.State
Details = dict[str, Any]
"""Entry fields by name; `ref` and `src` may be unsaved references."""
NAME_UNTIL_APPROVED = "Anonymous entry"


def needs_review(entry: Entry, user: User) -> bool:
    """Anybody can type any figure, so a reported row waits for a curator on every board."""
    return not user.is_staff and (entry.board.review or entry.origin == Entry.Origin.REPORTED)


def entry_for(submission: Submission) -> Entry:
    """The submission's entry, which is unsaved if it has never been offered."""
    return Entry.objects.filter(submission=submission).first() or Entry(
        board=submission.board,
        origin=Entry.Origin.SCORED,
        owner=submission.owner,
        method=submission.method,
        submission=submission,
    )


def offer(entry: Entry, user: User, details: Details) -> Entry:
    """Put a new, withdrawn or declined entry in its table or, where it needs review, in the queue."""
    transition = Transition.OFFER if needs_review(entry, user) else Transition.LIST
    with recording(transition.label, user, "Added by its owner") as action:
        require_verified_email(user)
        _require_within_rate(user)
        if submission := entry.submission:
            _require_listable(submission)
            participants.require_free_listing(user, entry.board.locked())
            if not entry.first_listed and listing_quota.applies_to(submission):
                listing_quota.require_listing(user, entry.board, action.when)
            scored = user.submissions.filter(board=entry.board, status=Submission.Status.SCORED)
            entry.attempts = scored.count()
        apply(
            transition, [entry], user, action.why, **_wanted(entry, details, user), proposed=None, verdict=""
        )
    return entry


def publish(submission: Submission, user: User, details: Details) -> Entry:
    """Offer a scored result to its table. If it is there already, or waiting, this is an edit."""
    with changing_tables(user):
        submission.refresh_from_db()
        entry = entry_for(submission)
        return (offer if Transition.OFFER.allows(entry) else revise)(entry, user, details)


def propose(board: Board, user: User, details: Details) -> Entry:
    """Put a result that a paper reports in the review queue or, for a curator, in the table."""
    with changing_tables(user):
        stated = Entry(board=board, **{name: details.get(name, "") for name in ("method", "printed", *SETUP)})
        if stated in KnownResults(board.entries.in_table_for(user)):
            raise Refusal(f"{board} has {details['method']} with these figures already.", "duplicate")
        return offer(Entry(board=board, origin=Entry.Origin.REPORTED, owner=user), user, details)


def offer_again(entry: Entry, user: User) -> Entry:
    with changing_tables(user):
        _refresh_for_owner(entry)
        return offer(entry, user, {})


def _require_listable(submission: Submission) -> None:
    if submission.rescore_error:
        raise Refusal("This file no longer fits the board's truth, so it cannot join the table.")
    if not submission.is_listable:
        raise Refusal(f"Only a scored result can join a table; this one is {submission.status}.")


def revise(entry: Entry, user: User, details: Details) -> Entry:
    """Edit an entry. While an edit of listed text waits for review, the table keeps the approved text."""
    with recording(Transition.REVISE.label, user, "Edited by its owner") as action:
        _refresh_for_owner(entry)
        _require_within_rate(user)
        text = _differing(entry, _wanted(entry, details, user))
        # Curators have seen the names already, and hiding them must not wait.
        values = {"anonymous": text.pop("anonymous", entry.anonymous)}
        if entry.state == State.DECLINED and text:
            return offer(entry, user, values | text)
        if entry.state == State.LISTED and needs_review(entry, user):
            values |= _given_up(entry, text) if values["anonymous"] else {}
            waiting = {name: value for name, value in text.items() if (name, value) not in values.items()}
            values["proposed"] = waiting or None
        else:
            values |= {**text, "proposed": None}
        if _differing(entry, values):
            apply(
                Transition.REVISE, [entry], user, action.why, **values, verdict="" if text else entry.verdict
            )
    return entry


def withdraw(entry: Entry, user: User) -> Entry:
    """Take an entry out of its table. An edit that was waiting is kept, for when it is offered again."""
    with recording(Transition.WITHDRAW.label, user, "Withdrawn by its owner") as action:
        _refresh_for_owner(entry)
        if hasattr(entry, "participant"):
            raise Refusal("The challenge's rules keep this entry in the table. You can make it anonymous.")
        if apply(Transition.WITHDRAW, [entry], user, action.why):
            release_merged(entry, user)
    return entry


def release_merged(withdrawn: Entry, user: User) -> None:
    """An owner speaks for nobody else's result, such as a paper's row that was merged into their entry."""
    others = Entry.objects.filter(merged_into=withdrawn, state=State.MERGED).exclude(owner=user)
    restore(others, user, "The entry that it was merged into was withdrawn")


def _refresh_for_owner(entry: Entry) -> None:
    entry.refresh_from_db()
    if entry.is_set_aside:
        raise Refusal(f"This entry is {entry.get_state_display()}; only a curator can change it now.")


def _require_within_rate(user: User) -> None:
    if not user.is_staff:
        now, message = timezone.now(), "That is too many changes to entries in one hour."
        recent = user.actions.filter(when__gt=now - RATE_WINDOW).values_list("when", flat=True)
        require_rate(recent, settings.ENTRY_CHANGES_PER_HOUR, now, message)


def _wanted(entry: Entry, details: Details, user: User) -> Details:
    """The details on top of any waiting edit, with their papers stored and named by key."""
    return (entry.proposed or {}) | {
        name: add_reference(value, user, entry).key if isinstance(value, Reference) else value
        for name, value in details.items()
    }


def _differing(entry: Entry, values: Details) -> Details:
    return {name: value for name, value in values.items() if value != getattr(entry, name)}


def _given_up(entry: Entry, text: Details) -> Details:
    """Blanks for the text that stood beside the owner's name and that an anonymous entry's edit replaces.

    It may be what would unmask them, so it goes at once, though the new text still waits for review.
    """
    named = entry.history.filter(state=State.LISTED, anonymous=False)
    return {
        name: NAME_UNTIL_APPROVED if name == "method" else ""
        for name in text.keys() & SHOWN_ANONYMOUSLY
        if named.filter(**values_of(entry, [name])).exists()
    }
