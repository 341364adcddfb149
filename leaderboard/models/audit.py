"""The record of changes to what the tables show: actions, and the copies of rows that each one left."""

from typing import Any

from django.db import models
from django.dispatch import receiver
from simple_history.models import HistoricalRecords
from simple_history.signals import pre_create_historical_record

from .accounts import User


class Action(models.Model):
    """One thing that a person or the site did, however many rows it changed. `core.audit` makes these."""

    what = models.CharField(max_length=100, help_text="In the past tense, such as “Merged”.")
    by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="actions")
    by_curator = models.BooleanField(default=False, help_text="Whether they were a curator at the time.")
    why = models.TextField()
    when = models.DateTimeField(db_index=True)
    undoes = models.OneToOneField("self", models.SET_NULL, null=True, related_name="undone_by")

    def __str__(self) -> str:
        return f"{self.what}, {self.when:%-d %b %Y, %H:%M} UTC"


class Record(models.Model):
    """What every history record holds beside its copy of the row."""

    action = models.ForeignKey(Action, models.PROTECT, null=True)

    class Meta:
        abstract = True


def recorded_history(base: type[models.Model] = Record, **options: Any) -> HistoricalRecords:
    """A model's `history`: a copy of its row for every change, which points to the action that made it."""
    return HistoricalRecords(bases=[base], **options)


@receiver(pre_create_historical_record)
def _point_to_action(instance: models.Model, history_instance: Any, **_: object) -> None:
    if action := vars(instance).pop("_action", None):
        history_instance.action, history_instance.history_date = action, action.when
