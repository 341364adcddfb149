"""Approving and declining what researchers offer: new entries, and edits of listed ones."""

import hashlib
import json
from collections import Counter
from collections.abc import Collection
from datetime import datetime
from typing import Any

from django.db.models import Q

from leaderboard.core.audit import recording, values_of
from leaderboard.core.errors import Refusal
from leaderboard.models import Entry, User
from leaderboard.models.entries import OWNERS_TEXT, EntryQuerySet
from leaderboard.services.lifecycle import Transition, apply

from . import listing_quota

State = Entry.State


def awaiting_review() -> EntryQuerySet:
    return Entry.objects.filter(Q(state=State.WAITING) | Q(state=State.LISTED, proposed__isnull=False))


def fingerprint(entry: Entry) -> str:
    """Names an entry together with the text that the curator is shown."""
    shown = values_of(entry, ["state", "proposed", *OWNERS_TEXT])
    return f"{entry.pk}:{hashlib.sha256(json.dumps(shown, sort_keys=True).encode()).hexdigest()[:32]}"


def last_verdicts(entries: Collection[Entry]) -> dict[int, Any]:
    """By entry, the latest history record that holds a curator's reason for turning it down, or None.

    If it has none, that of its owner's earlier entry of the same name counts: they may have started afresh.
    """
    owners = {entry.owner_id for entry in entries} - {None}
    of_owners = Q(owner__in=owners, board__in={entry.board_id for entry in entries})
    records = Entry.history.filter(Q(id__in=[entry.pk for entry in entries]) | of_owners).exclude(verdict="")
    by_id: dict[int, Any] = {}
    by_name = {}
    for record in records.select_related("history_user").order_by("history_id"):
        # A verdict stays on the entry through later changes; the record that gave it is the first with it.
        if record.id not in by_id or by_id[record.id].verdict != record.verdict:
            by_id[record.id] = record
            if record.state in (State.DECLINED, State.HIDDEN):
                by_name[_owned_name(record)] = record
    return {entry.pk: by_id.get(entry.pk) or by_name.get(_owned_name(entry)) for entry in entries}


def _owned_name(entry: Any) -> tuple[object, ...]:
    return entry.owner_id, entry.board_id, entry.method.casefold()


def approve(fingerprints: Collection[str], by: User) -> list[Entry]:
    """Approve those of the entries that still read as they did when they were shown."""
    with recording(Transition.APPROVE.label, by, "Approved") as action:
        new, edited = _unchanged(fingerprints)
        _require_within_quota(new, action.when)
        for entry in [*new, *edited]:
            vars(entry).update({name: entry.latest(name) for name in OWNERS_TEXT})
        return [
            *apply(Transition.APPROVE, new, by, action.why, proposed=None, verdict=""),
            *apply(Transition.APPROVE_EDIT, edited, by, action.why, proposed=None, verdict=""),
        ]


def decline(fingerprints: Collection[str], by: User, reason: str) -> list[Entry]:
    """A declined edit is dropped, and its entry stays listed as it was."""
    with recording(Transition.DECLINE.label, by, reason):
        new, edited = _unchanged(fingerprints)
        return [
            *apply(Transition.DECLINE, new, by, reason, verdict=reason),
            *apply(Transition.DECLINE_EDIT, edited, by, reason, proposed=None, verdict=reason),
        ]


def _unchanged(fingerprints: Collection[str]) -> tuple[list[Entry], list[Entry]]:
    """The new entries, and the listed ones with an edit."""
    ids = [pk for each in fingerprints if (pk := each.partition(":")[0][:18]).isdecimal()]
    entries = [entry for entry in awaiting_review().filter(pk__in=ids) if fingerprint(entry) in fingerprints]
    new = [entry for entry in entries if entry.state == State.WAITING]
    return new, [entry for entry in entries if entry not in new]


def _require_within_quota(entries: list[Entry], now: datetime) -> None:
    """Owners cannot offer more than their quota, but a curator can return declined entries to the queue."""
    counted = Counter(
        (entry.owner, entry.board)
        for entry in entries
        if entry.submission and not entry.first_listed and listing_quota.applies_to(entry.submission)
    )
    for (owner, board), count in counted.items():
        if owner and count + len(listing_quota.recent_listings(owner, board, now)) > board.listing_quota:
            raise Refusal(
                f"Nothing was approved: {owner} would have listed more than {board.listing_quota} rows on "
                f"{board} in 30 days. Leave some of them waiting, or raise the board's listing quota."
            )
