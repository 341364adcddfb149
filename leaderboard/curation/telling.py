"""Telling owners what a curator has decided."""

from collections import defaultdict
from collections.abc import Iterable

from ..mail import notify
from ..models import Entry


def tell_owners(entries: Iterable[Entry], outcome: str, news: str, reason: str = "") -> None:
    """One letter for each owner, however many of their entries it concerns."""
    owned = defaultdict(list)
    for entry in entries:
        if entry.owner:
            owned[entry.owner].append(entry)
    for owner, own in owned.items():
        subject = f"{outcome}: {own[0].method if len(own) == 1 else f'{len(own)} entries'}"
        notify([owner], subject, "verdict", entries=own, news=news, reason=reason)
