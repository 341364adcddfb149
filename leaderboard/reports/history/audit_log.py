"""The record of actions, as curators read it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q, QuerySet, Window
from django.db.models.functions import RowNumber
from django.urls import NoReverseMatch, reverse

from leaderboard.core.audit import values_of
from leaderboard.core.changes import Change, changes_in, histories
from leaderboard.models import Action, Board, Entry
from leaderboard.services.lifecycle import Transition
from leaderboard.services.undo import UNDOABLE, Step, may_undo

from .differences import Difference, differences

MOST_SHOWN = 3


@dataclass(frozen=True)
class Item:
    """One row, and what happened or will happen to it."""

    change: Change
    remark: str
    differences: list[Difference]
    board: str
    """The title of the board that it is on, if any."""

    @property
    def history_url(self) -> str:
        try:
            view = f"admin:leaderboard_{self.change.model._meta.model_name}_history"
            return reverse(view, args=[self.change.after.id])
        except NoReverseMatch:
            return ""


@dataclass(frozen=True)
class Logged:
    action: Action
    items: list[Item]
    others: int
    """How many more rows the action touched."""
    undoable: bool


def kinds() -> dict[str, Any]:
    """The history models, by the plural of what they record."""
    return {str(model.instance_type._meta.verbose_name_plural): model for model in histories()}


def actions_on(*records: QuerySet[Any]) -> QuerySet[Action]:
    """The actions that left any of the records, newest first."""
    left_any = Q(*(Q(pk__in=each.values("action")) for each in records), _connector=Q.OR)
    return Action.objects.filter(left_any).select_related("by", "undoes", "undone_by").order_by("-pk")


def describe(actions: Sequence[Action], *records: QuerySet[Any]) -> list[Logged]:
    """Each action with its first few changes among the records, in a constant number of queries."""
    everything = [model.objects.filter(action__in=actions).order_by() for model in histories()]
    totals: Counter[int] = Counter()
    for each in everything:
        totals.update(dict(each.values_list("action").annotate(Count("id", distinct=True))))
    samples, items = defaultdict(list), defaultdict(list)
    for change in _first_changes(everything):
        samples[change.after.action_id].append(change)
    chosen = _first_changes([each.filter(action__in=actions) for each in records])
    for item in _items([(change, _happened(change), *_versions(change)) for change in chosen]):
        items[item.change.after.action_id].append(item)
    return [
        Logged(
            action,
            items=items[action.pk][:MOST_SHOWN],
            others=totals[action.pk] - len(items[action.pk][:MOST_SHOWN]),
            undoable=not hasattr(action, "undone_by") and may_undo(action, samples[action.pk]),
        )
        for action in actions
    ]


def _first_changes(records: Sequence[QuerySet[Any]]) -> Iterator[Change]:
    place = Window(RowNumber(), partition_by="action", order_by="history_id")
    for each in records:
        first = each.annotate(place=place).filter(place__lte=MOST_SHOWN).values_list("pk", flat=True)
        yield from changes_in(each.model.objects.filter(pk__in=list(first)))


def describe_steps(steps: Sequence[Step]) -> list[Item]:
    """What an undo will do to each row."""

    def foresee(step: Step) -> tuple[Change, str, Mapping[str, Any], Mapping[str, Any]]:
        if step.obstacle:
            return step.change, f"stays as it is. {step.obstacle}", {}, {}
        if step.change.added:
            return step.change, "will be deleted" if step.deletes else "will leave its table or queue", {}, {}
        if step.change.deleted:
            return step.change, "will be brought back", {}, {}
        return step.change, "", values_of(step.thing, step.values), step.values

    return _items([foresee(step) for step in steps])


def _happened(change: Change) -> str:
    if transition := Transition.__members__.get(getattr(change.after, "transition", "")):
        return transition.label.lower()
    return "added" if change.added else "deleted" if change.deleted else "changed"


def _versions(change: Change) -> tuple[Mapping[str, Any], Mapping[str, Any]]:
    names = [*UNDOABLE.get(change.model, ()), *(["anonymous"] if change.model is Entry else [])]
    # A verdict would only repeat the action's reason.
    earlier = change.replaced(name for name in names if name != "verdict")
    return earlier, values_of(change.after, earlier)


def _items(found: Sequence[tuple[Change, str, Mapping[str, Any], Mapping[str, Any]]]) -> list[Item]:
    spelled = differences([(change.after.instance, before, after) for change, _, before, after in found])
    titles = dict(Board.objects.values_list("pk", "title"))
    return [
        Item(change, remark, each, titles.get(getattr(change.after, "board_id", 0), ""))
        for (change, remark, *_), each in zip(found, spelled, strict=True)
    ]
