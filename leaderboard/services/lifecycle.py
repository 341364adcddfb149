"""The life of an entry, in one table. Every write of an entry is one of its transitions, made by `apply`.

An entry is in its board's table while it is *listed*. It is *waiting* until a curator has reviewed it, and
*declined* if they said no. Its owner may have *withdrawn* it. A curator may have *hidden* it, *merged* it
into another, *disqualified* it from a challenge, or *retracted* it by undoing the import that added it.
Those four are *set aside*: only a curator leads an entry out of them. A curator can hide a withdrawn entry,
but only its owner can offer it again.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from enum import Enum

from leaderboard.core.audit import recording, save_entries
from leaderboard.core.mail import notify
from leaderboard.models import Entry, User

State = Entry.State
WAITING, LISTED, DECLINED, WITHDRAWN = State.WAITING, State.LISTED, State.DECLINED, State.WITHDRAWN
HIDDEN, MERGED, RETRACTED, DISQUALIFIED = State.HIDDEN, State.MERGED, State.RETRACTED, State.DISQUALIFIED
NEW = ""

ANY = set(State)
IN_PLAY = {WAITING, LISTED, DECLINED}
SET_ASIDE = Entry.SET_ASIDE
NOT_OFFERED = {NEW, DECLINED, WITHDRAWN}

OWNER, CURATOR, SITE = "owner", "curator", "site"


class Transition(Enum):
    """What it is called, who makes it, from which states, to which, and whether the owner gets a letter.

    With None for its target, an entry stays in its state; only `UNDO` sets it back to an earlier one.
    """

    # fmt: off
    #                 called                  by       from                    to            letter
    OFFER =           "Offered for review",   OWNER,   NOT_OFFERED,            WAITING,      False
    LIST =            "Listed",               OWNER,   NOT_OFFERED,            LISTED,       False
    REVISE =          "Revised",              OWNER,   ANY - SET_ASIDE,        None,         False
    WITHDRAW =        "Withdrawn",            OWNER,   IN_PLAY,                WITHDRAWN,    False

    APPROVE =         "Approved",             CURATOR, {WAITING},              LISTED,       True
    DECLINE =         "Declined",             CURATOR, {WAITING},              DECLINED,     True
    APPROVE_EDIT =    "Edit approved",        CURATOR, {LISTED},               None,         True
    DECLINE_EDIT =    "Edit declined",        CURATOR, {LISTED},               None,         True
    ADD =             "Added",                CURATOR, {NEW},                  LISTED,       False
    EDIT =            "Edited",               CURATOR, ANY,                    None,         True
    HIDE =            "Hidden",               CURATOR, IN_PLAY | {WITHDRAWN},  HIDDEN,       True
    MERGE =           "Merged",               CURATOR, IN_PLAY,                MERGED,       True
    KEEP =            "Kept in a merge",      CURATOR, {LISTED},               None,         False
    RETRACT =         "Taken back",           CURATOR, IN_PLAY,                RETRACTED,    False
    DISQUALIFY =      "Disqualified",         CURATOR, IN_PLAY,                DISQUALIFIED, True
    RESTORE =         "Restored",             CURATOR, SET_ASIDE,              LISTED,       True
    REQUEUE =         "Returned to review",   CURATOR, SET_ASIDE | {DECLINED}, WAITING,      True
    UNHIDE =          "No longer hidden",     CURATOR, {HIDDEN},               WITHDRAWN,    True
    UNDO =            "Set back",             CURATOR, ANY,                    None,         True

    ENTER =           "Entered a challenge",  SITE,    {NEW, LISTED},          LISTED,       False
    LIST_FINAL =      "Listed as final",      SITE,    IN_PLAY | NOT_OFFERED,  LISTED,       True
    LEAVE_OUT =       "Left out at closing",  SITE,    IN_PLAY,                WITHDRAWN,    False
    RESCORE =         "Rescored",             SITE,    ANY,                    None,         False
    UPDATE_PAPERS =   "References updated",   SITE,    ANY,                    None,         False
    FORGET_OWNER =    "Owner forgotten",      SITE,    ANY,                    None,         False
    # fmt: on

    def __init__(
        self, label: str, actor: str, sources: Collection[str], target: str | None, tells_owner: bool
    ) -> None:
        self.label, self.actor, self.sources = label, actor, sources
        self.target, self.tells_owner = target, tells_owner

    def allows(self, entry: Entry) -> bool:
        return (entry.state if entry.pk else NEW) in self.sources


def apply(
    transition: Transition, entries: Iterable[Entry], by: User | None, why: str, **values: object
) -> list[Entry]:
    """Move the entries whose state allows it, set `values` on them, record that and tell their owners.

    Returns those that moved. They are saved whole, so pass a queryset, new entries, or entries that were read
    inside `changing_tables`.
    """
    with recording(transition.label, by, why) as action:
        moved = [entry for entry in entries if transition.allows(entry)]
        for entry in moved:
            for name, value in values.items():
                setattr(entry, name, value)
            entry.state = transition.target or entry.state
            if entry.state == LISTED and not entry.first_listed:
                entry.first_listed = action.when
        save_entries(moved, transition.name, by, why)
        if transition.tells_owner:
            _tell_owners(transition, moved, by, reason=values.get("verdict", ""))
    return moved


def _tell_owners(transition: Transition, entries: list[Entry], by: User | None, reason: object) -> None:
    """One letter for each owner, however many of their entries it concerns."""
    owned = defaultdict(list)
    for entry in entries:
        owned[entry.owner_id].append(entry)
    for owner in User.objects.in_bulk([pk for pk in owned if pk]).values():
        if owner != by:
            own = owned[owner.pk]
            subject = f"{transition.label}: {own[0].method if len(own) == 1 else f'{len(own)} entries'}"
            notify([owner], subject, "entry_news", transition=transition.name, entries=own, reason=reason)
