"""Reading the record: what an action did to each row that it touched."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery

from leaderboard.models import Action
from leaderboard.models.audit import Record

from .audit import values_of


@dataclass(frozen=True)
class Change:
    """One row's history records from before and after one action. `before` is None if it added the row."""

    before: Any
    after: Any

    @property
    def model(self) -> Any:
        return self.after.instance_type

    @property
    def name(self) -> str:
        return str(self.after.instance)

    @property
    def added(self) -> bool:
        return self.before is None or self.before.history_type == "-"

    @property
    def deleted(self) -> bool:
        return self.after.history_type == "-"

    def replaced(self, names: Iterable[str]) -> dict[str, Any]:
        """The earlier values of those of the named fields that changed."""
        earlier = {} if self.added else values_of(self.before, names)
        return {name: value for name, value in earlier.items() if value != getattr(self.after, name)}


def histories() -> list[Any]:
    """The models that hold history records."""
    related: list[Any] = [relation.related_model for relation in Action._meta.related_objects]
    return [model for model in related if issubclass(model, Record)]


def changes_in(records: QuerySet[Any]) -> list[Change]:
    """The changes that records of one model stand for, in two queries."""
    history = records.model.objects
    earlier = history.filter(id=OuterRef("id"), history_id__lt=OuterRef("history_id")).order_by("-history_id")
    found = list(records.annotate(earlier=Subquery(earlier.values("pk")[:1])).order_by("history_id"))
    predecessors = history.in_bulk([record.earlier for record in found if record.earlier])
    first = {(record.action_id, record.id): record for record in reversed(found)}
    last = {(record.action_id, record.id): record for record in found}
    return [Change(predecessors.get(first[key].earlier), record) for key, record in last.items()]


def changes_by(action: Action) -> list[Change]:
    return [change for model in histories() for change in changes_in(model.objects.filter(action=action))]
