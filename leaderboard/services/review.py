"""Approving and declining what researchers offer: new entries, and edits of listed ones."""

import hashlib
import json
from collections.abc import Collection

from django.db.models import Q

from leaderboard.core.audit import change_entries, changing_tables
from leaderboard.models import Entry, User
from leaderboard.models.entries import EntryQuerySet

from .entries import tell_owners

State = Entry.State
OWNERS_TEXT = ("method", "authors", "ref", "src", "description", "code_url", "outside_data", "printed")


def awaiting_review() -> EntryQuerySet:
    return Entry.objects.filter(Q(state=State.WAITING) | Q(state=State.LISTED, proposed__isnull=False))


def fingerprint(entry: Entry) -> str:
    """Names an entry together with the text that the curator is shown."""
    shown = [entry.state, entry.proposed, *(getattr(entry, name) for name in OWNERS_TEXT)]
    return f"{entry.pk}:{hashlib.sha256(json.dumps(shown, sort_keys=True).encode()).hexdigest()[:32]}"


def _unchanged(fingerprints: Collection[str]) -> list[Entry]:
    ids = [pk for each in fingerprints if (pk := each.partition(":")[0][:18]).isdecimal()]
    entries = awaiting_review().filter(pk__in=ids).select_related("owner", "board")
    return [entry for entry in entries if fingerprint(entry) in fingerprints]


def approve(fingerprints: Collection[str], by: User) -> list[Entry]:
    """Approve those of the entries that still read as they did when they were shown."""
    with changing_tables():
        entries = _unchanged(fingerprints)
        for entry in entries:
            for name in (entry.proposed or {}).keys() & OWNERS_TEXT:
                setattr(entry, name, entry.proposed[name])
            entry.state, entry.proposed, entry.verdict = State.LISTED, None, ""
        change_entries(entries, by, "Approved", ["state", "proposed", "verdict", *OWNERS_TEXT])
        tell_owners(entries, "Approved", "A curator has approved what you submitted:")
    return entries


def decline(fingerprints: Collection[str], by: User, reason: str) -> list[Entry]:
    """A declined edit is dropped, and its entry stays listed as it was."""
    with changing_tables():
        entries = _unchanged(fingerprints)
        for entry in entries:
            entry.state = State.DECLINED if entry.state == State.WAITING else entry.state
            entry.proposed, entry.verdict = None, reason
        change_entries(entries, by, f"Declined: {reason}", ["state", "proposed", "verdict"])
        news = "A curator has declined what you submitted. Edit an entry to have it reviewed again."
        tell_owners(entries, "Declined", news, reason)
    return entries
