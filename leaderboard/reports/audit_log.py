"""The record of actions, as curators read it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Window
from django.db.models.functions import RowNumber
from django.urls import NoReverseMatch, reverse

from leaderboard.core.audit import values_of
from leaderboard.core.changes import Change, changes_in, histories
from leaderboard.models import Action, Entry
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
    left_any = Q(*(Exists(each.filter(action=OuterRef("pk"))) for each in records), _connector=Q.OR)
    return Action.objects.filter(left_any).select_related("by", "undoes", "undone_by").order_by("-pk")


def describe(actions: Sequence[Action], *records: QuerySet[Any], most: int = MOST_SHOWN) -> list[Logged]:
    """Each action with its first few changes among the records, in a constant number of queries."""
    totals: Counter[int] = Counter()
    for model in histories():
        rows = model.objects.filter(action__in=actions).order_by().values_list("action")
        totals.update(dict(rows.annotate(Count("id", distinct=True))))
    changes: list[Change] = []
    for each in records:
        place = Window(RowNumber(), partition_by="action", order_by="history_id")
        first = each.filter(action__in=actions).annotate(place=place).filter(place__lte=most)
        changes += changes_in(each.model.objects.filter(pk__in=list(first.values_list("pk", flat=True))))
    items = defaultdict(list)
    for item in _items([(change, _happened(change), *_versions(change)) for change in changes]):
        items[item.change.after.action_id].append(item)
    return [
        Logged(
            action,
            shown := items[action.pk][:most],
            totals[action.pk] - len(shown),
            not hasattr(action, "undone_by") and may_undo(action, [item.change for item in items[action.pk]]),
        )
        for action in actions
    ]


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
    earlier = change.replaced(names)
    return earlier, values_of(change.after, earlier)


def _items(found: Sequence[tuple[Change, str, Mapping[str, Any], Mapping[str, Any]]]) -> list[Item]:
    spelled = differences([(change.after.instance, before, after) for change, _, before, after in found])
    return [Item(change, remark, each) for (change, remark, *_), each in zip(found, spelled, strict=True)]
