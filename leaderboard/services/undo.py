"""Undoing a whole action. `plan` says what that would do to each row, and `undo` does it."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import ValidationError
from django.db.models import F

from leaderboard.core import audit
from leaderboard.core.audit import values_of
from leaderboard.core.changes import Change, changes_by
from leaderboard.core.errors import Refusal
from leaderboard.models import Action, Board, Dataset, Edition, Entry, Reference, User
from leaderboard.models.entries import OWNERS_TEXT, SHOWN_ANONYMOUSLY, EntryQuerySet

from .boards import save_board
from .deletion import obstacle_to_deleting
from .entries.curation import states_beneath
from .lifecycle import Transition, apply
from .literature.duplicates import KnownResults
from .literature.references import edit_reference

State = Entry.State
DELETABLE = (Board, Dataset, Reference)
# The fields that an undo sets back. An entry's evaluation, owner and anonymity are never among them.
UNDOABLE: dict[Any, tuple[str, ...]] = {
    Entry: (*OWNERS_TEXT, "note", "state", "verdict", "proposed", "merged_into_id"),
    Edition: ("is_open",),
    **{
        model: tuple(each.attname for each in model._meta.fields if each.name not in ("id", "added_by"))
        for model in DELETABLE
    },
}
NOTHING = "This holds nothing that a curator may undo. Truth is set back on its board's Truth page."
CHANGED_SINCE = "The same fields have been changed again since. Undo the later change first."


@dataclass
class Step:
    """What an undo does to one row: it sets `values`, deletes it, or leaves it because of an `obstacle`."""

    change: Change
    thing: Any
    values: dict[str, Any] = field(default_factory=dict)
    obstacle: str = ""

    @property
    def deletes(self) -> bool:
        return self.change.added and self.change.model is not Entry

    @property
    def transition(self) -> Transition:
        """For an entry. One that was added is taken out and not deleted, since papers cite past tables."""
        if self.change.added:
            return Transition.HIDE if self.thing.owner_id or self.thing.submission_id else Transition.RETRACT
        # Owners are not told when keys are rewritten, and so not when that is undone.
        is_rewrite = self.change.after.transition == Transition.UPDATE_PAPERS.name
        return Transition.UPDATE_PAPERS if is_rewrite else Transition.UNDO

    @property
    def tells_owner(self) -> bool:
        is_owned = self.change.model is Entry and not self.obstacle and self.thing.owner_id is not None
        return is_owned and self.transition.tells_owner


def may_undo(action: Action, changes: list[Change]) -> bool:
    """Whether it is a person's action of a kind that can be undone, whatever has happened since."""
    by_person = action.by_curator or action.by_id is not None
    return by_person and any(map(_matters, changes)) and not any(map(_is_final, changes))


def _matters(change: Change) -> bool:
    return change.added or change.deleted or bool(change.replaced(UNDOABLE.get(change.model, ())))


def _is_final(change: Change) -> bool:
    if change.model is Edition:
        return change.added or change.deleted or bool(change.replaced(["truth_id", "next_truth_id"]))
    return change.model not in UNDOABLE


def last_action_on(entries: EntryQuerySet) -> Action | None:
    """The latest thing that a curator did to any of the entries, apart from what follows from other work."""
    indirect = [transition.name for transition in (Transition.RESCORE, Transition.UPDATE_PAPERS)]
    records = Entry.history.filter(id__in=entries.values("pk")).exclude(transition__in=indirect)
    return Action.objects.filter(pk__in=records.values("action"), by_curator=True).order_by("pk").last()


def is_undone(action: Action) -> bool:
    return Action.objects.filter(undoes=action).exists()


def plan(action: Action) -> list[Step]:
    """A step for each row that the action changed. Raises a refusal if it cannot be undone."""
    if is_undone(action):
        raise Refusal("This has been undone already.")
    changes = changes_by(action)
    if not may_undo(action, changes):
        raise Refusal(NOTHING)
    present = {
        model: model.objects.in_bulk([change.after.id for change in changes if change.model is model])
        for model in {change.model for change in changes}
    }
    guard = _EntryGuard(action)
    steps = [Step(each, present[each.model].get(each.after.id)) for each in filter(_matters, changes)]
    for step in steps:
        try:
            step.values = (guard.values if step.change.model is Entry else _values)(step)
        except Refusal as refusal:
            # An entry may stay behind, and so may something new that is in use; the rest belongs together.
            if step.change.model is not Entry and not step.deletes:
                raise
            step.obstacle = refusal.message
    if all(step.obstacle for step in steps):
        raise Refusal(" ".join(dict.fromkeys(step.obstacle for step in steps)))
    return steps


def undo(action: Action, by: User, why: str) -> list[Step]:
    """Carry out the plan as it is now, as an action of its own."""
    with audit.recording("Redone" if action.undoes_id else "Undone", by, why) as undoing:
        undoing.undoes = action
        steps = plan(action)
        entries = defaultdict(list)
        for step in (step for step in steps if not step.obstacle):
            if step.change.model is Entry:
                vars(step.thing).update(step.values)
                entries[step.transition].append(step.thing)
            elif step.deletes:
                audit.remove(step.thing, by, why)
            else:
                _set_back(step, by, why)
        for transition, changed in entries.items():
            apply(transition, changed, by, why)
        if Reference.objects.filter(merged_into__merged_into__isnull=False).exists():
            raise Refusal("These references have been merged again since. Undo the later merge first.")
    return steps


def _values(step: Step) -> dict[str, Any]:
    change, thing = step.change, step.thing
    if change.deleted:
        if thing:
            raise Refusal("It is back already.")
        return values_of(change.after, UNDOABLE[change.model])
    if not thing:
        raise Refusal("It has been deleted since.")
    if step.deletes and (obstacle := obstacle_to_deleting(thing)):
        raise Refusal(obstacle)
    values = change.replaced(UNDOABLE[change.model])
    if values_of(thing, values) != values_of(change.after, values):
        raise Refusal(CHANGED_SINCE)
    return values


def _set_back(step: Step, by: User, why: str) -> None:
    thing = step.thing or step.change.model(pk=step.change.after.id)
    vars(thing).update(step.values)
    # What it points to may be gone, and its name may be taken.
    unchecked = [
        each.name
        for each in thing._meta.fields
        if not (each.is_relation or each.unique) or getattr(thing, each.attname) is None
    ]
    try:
        thing.full_clean(exclude=unchecked)
    except ValidationError as error:
        raise Refusal(f"This can no longer be undone. {' '.join(error.messages)}") from error
    writers: dict[type, Any] = {Reference: edit_reference, Board: save_board}
    writers.get(type(thing), audit.change)(thing, by, why, **step.values)


class _EntryGuard:
    """Finds the values that set an entry back, and refuses those that would do harm by now."""

    def __init__(self, action: Action) -> None:
        touched = Entry.history.filter(action=action).values("id")
        later = Entry.history.filter(id__in=touched, action__gt=action.pk, history_user=F("owner"))
        self.revised_since = set(later.values_list("id", flat=True))
        self.beneath = states_beneath(Entry.objects.filter(pk__in=touched))
        merged = Entry.objects.filter(state=State.MERGED, merged_into__in=touched).exclude(pk__in=touched)
        self.standing_for_others = set(merged.values_list("merged_into", flat=True))
        taken_back = Entry.objects.filter(pk__in=touched, state=State.RETRACTED)
        self.listed = KnownResults(Entry.objects.listed().filter(board__in=taken_back.values("board")))

    def values(self, step: Step) -> dict[str, Any]:
        change, entry = step.change, step.thing
        if not entry:
            raise Refusal("It went with its owner's account.")
        if step.transition is Transition.UPDATE_PAPERS:
            return _values(step)
        values = change.replaced(UNDOABLE[Entry])
        states = {values.get("state"), change.after.state}
        is_withdrawn = self.beneath.get(entry.pk) == State.WITHDRAWN
        # All that curators do to a withdrawn entry is to hide it, and to take that back.
        if (states != {State.WITHDRAWN, State.HIDDEN}) if is_withdrawn else (State.WITHDRAWN in states):
            raise Refusal("Only its owner can withdraw an entry or bring it back.")
        if change.added and not step.transition.allows(entry):
            raise Refusal("It is out of the table already.")
        if change.added and entry.pk in self.standing_for_others:
            raise Refusal("Other entries have been merged into it. Undo that first.")
        if entry.state == State.RETRACTED and "state" in values and entry in self.listed:
            raise Refusal("The same row has been added again since.")
        self._check(entry, values, change)
        return _values(step)

    def _check(self, entry: Entry, values: dict[str, Any], change: Change) -> None:
        by_owner = entry.owner_id is not None and change.after.history_user_id == entry.owner_id
        revised = entry.pk in self.revised_since
        # Otherwise text that nobody reviewed would get into the table.
        if values.get("state") == State.LISTED and revised:
            raise Refusal("Its owner has changed it since. Restore it, or approve it in the review queue.")
        if values.get("proposed") and (by_owner or revised):
            raise Refusal("That would bring back an edit that its owner has since dropped or replaced.")
        is_reworded = entry.anonymous and values.keys() & SHOWN_ANONYMOUSLY
        if is_reworded and (by_owner or not change.before.anonymous):
            raise Refusal("Its owner's earlier wording could unmask this anonymous entry. Edit it instead.")
        # The queue shows a new entry or an edit, never both.
        if values.get("state", entry.state) == State.WAITING and values.get("proposed", entry.proposed):
            raise Refusal("An entry cannot wait for review together with an edit of it. Hide it instead.")
        if (kept := values.get("merged_into_id")) and not Entry.objects.listed().filter(pk=kept).exists():
            raise Refusal("The entry into which it was merged is no longer in the table.")
