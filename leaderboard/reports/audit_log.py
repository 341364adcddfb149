"""The record of changes, as curators read it."""

from dataclasses import dataclass
from typing import Any

from django.db.models import OuterRef, Subquery
from django.urls import reverse

from leaderboard.core.audit import values_of
from leaderboard.models import Board, Dataset, Entry, Reference
from leaderboard.services.undo import REVERTIBLE

from .differences import Difference, differences

RECORDED: dict[str, Any] = {"entries": Entry, "references": Reference, "boards": Board, "datasets": Dataset}


@dataclass(frozen=True)
class Change:
    record: Any
    differences: list[Difference]
    revertible: bool

    @property
    def name(self) -> str:
        naming = (getattr(self.record, field, "") for field in ("method", "key", "title", "name"))
        return next(filter(None, naming), "")

    def _url(self, view: str, pk: int) -> str:
        return reverse(f"admin:leaderboard_{self.record.instance_type._meta.model_name}_{view}", args=[pk])

    @property
    def history_url(self) -> str:
        return self._url("history", self.record.id)

    @property
    def revert_url(self) -> str:
        return self._url("revert", self.record.pk)


def _predecessors(records: list[Any]) -> dict[int, Any]:
    history = type(records[0]).objects
    earlier = history.filter(id=OuterRef("id"), history_id__lt=OuterRef("history_id")).order_by("-history_id")
    chosen = history.filter(pk__in=[record.pk for record in records])
    links = dict(chosen.values_list("pk", Subquery(earlier.values("pk")[:1])))
    found = history.in_bulk([pk or 0 for pk in links.values()])
    return {pk: found.get(before) for pk, before in links.items()}


def describe(records: list[Any]) -> list[Change]:
    """History records of one model with what each changed, in a constant number of queries."""
    if not records:
        return []
    model, before = records[0].instance_type, _predecessors(records)
    undone = REVERTIBLE[model]
    shown = [*undone, "anonymous"] if model is Entry else undone
    pairs: list[Any] = [
        (values_of(before[r.pk], shown), values_of(r, shown))
        if r.history_type == "~" and before[r.pk]
        else ({}, {})
        for r in records
    ]
    return [
        Change(record, found, record.history_type != "~" or any(old.get(n) != new.get(n) for n in undone))
        for record, (old, new), found in zip(records, pairs, differences(model, pairs), strict=True)
    ]
