"""What a curator can do to entries, apart from reviewing them. Each returns those that it changed."""

from collections.abc import Mapping

from leaderboard.core.audit import changing_tables, values_of
from leaderboard.core.errors import Refusal
from leaderboard.models import Entry, User
from leaderboard.models.entries import EntryQuerySet
from leaderboard.services.lifecycle import Transition, apply

State = Entry.State


def edit(chosen: EntryQuerySet, by: User, why: str, values: Mapping[str, object]) -> list[Entry]:
    with changing_tables():
        differing = [entry for entry in chosen.all() if values_of(entry, values) != values]
        return apply(Transition.EDIT, differing, by, why, **values)


def hide(chosen: EntryQuerySet, by: User, why: str) -> list[Entry]:
    return apply(Transition.HIDE, chosen.all(), by, why, verdict=why)


def disqualify(chosen: EntryQuerySet, by: User, why: str) -> list[Entry]:
    """Take entries out of their challenge. Unlike any other verdict, this one is public."""
    return apply(Transition.DISQUALIFY, chosen.all(), by, why, verdict=why)


def restore(chosen: EntryQuerySet, by: User, why: str) -> list[Entry]:
    """Back to the table or, for text that was never approved, to the review queue. A withdrawal stands."""
    with changing_tables():
        entries, last_state = list(chosen.all()), states_beneath(chosen)
        cleared = {"verdict": "", "merged_into": None}
        restored = []
        for transition in (Transition.RESTORE, Transition.UNHIDE):
            came_from_there = [entry for entry in entries if last_state.get(entry.pk) == transition.target]
            restored += apply(transition, came_from_there, by, why, **cleared)
        return restored + apply(Transition.REQUEUE, entries, by, why, **cleared)


def states_beneath(chosen: EntryQuerySet) -> dict[int, str]:
    """By id, each entry's state or, if a curator has set it aside, the one that it had before."""
    past = Entry.history.filter(id__in=chosen.values("pk")).exclude(state__in=Entry.SET_ASIDE)
    return dict(past.order_by("history_id").values_list("id", "state"))


def merge(chosen: EntryQuerySet, by: User, why: str, kept: Entry) -> list[Entry]:
    """The others leave the table, and their addresses lead to `kept`."""
    with changing_tables():
        if not (keeping := list(Entry.objects.listed().filter(pk=kept.pk))):
            raise Refusal("The entry to keep must be one that is in the table.")
        if chosen.exclude(board=kept.board).exists():
            raise Refusal("Only entries of one board can be merged.")
        merged = apply(Transition.MERGE, chosen.exclude(pk=kept.pk), by, why, merged_into=kept, verdict=why)
        if merged:
            # It does not change, but the merge belongs in its history too, and can be undone from there.
            apply(Transition.KEEP, keeping, by, why)
    return merged


def merged_into(chosen: EntryQuerySet) -> EntryQuerySet:
    """The entries for which the chosen ones stand in the table."""
    return Entry.objects.filter(state=State.MERGED, merged_into__in=chosen.values("pk"))
