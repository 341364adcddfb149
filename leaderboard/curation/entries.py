"""What curators do to entries, one or many. Each function returns those that it changed."""

from collections.abc import Mapping

from ..changes import change_entries, changing_tables
from ..models import Entry, User
from ..models.entries import EntryQuerySet
from ..refusals import Refusal
from .telling import tell_owners

State = Entry.State
# Only its owner brings back a withdrawn entry, so no curator's action leads out of that state.
IN_PLAY = (State.LISTED, State.WAITING)
SET_ASIDE = (State.HIDDEN, State.MERGED, State.DECLINED)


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


def merge(chosen: EntryQuerySet, by: User, why: str, keeper: Entry) -> list[Entry]:
    """The others leave the table, and their addresses lead to `keeper`."""
    with changing_tables():
        keeper.refresh_from_db()
        if not keeper.is_listed:
            raise Refusal("The entry to keep must be one that is in the table.")
        if chosen.exclude(board=keeper.board).exists():
            raise Refusal("Only entries of one board can be merged.")
        others = chosen.exclude(pk=keeper.pk).exclude(state=State.WITHDRAWN)
        entries = edit(others, by, why, {"state": State.MERGED, "merged_into": keeper, "verdict": why})
        tell_owners(entries, "Merged", "A curator has merged this into another entry:", why)
    return entries
