"""A challenge is a board with a closing time. `services.challenges.standings` says how one runs."""

from datetime import datetime, timedelta
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils import timezone

from scoring.protocols import PROTOCOLS

from .accounts import User

# The time that filling in a form may take.
SLACK = timedelta(minutes=10)


class ChallengeSettings(models.Model):
    """The part of a board that makes it a challenge."""

    protocol_key: Any  # The board's own field.

    opens = models.DateTimeField(
        "opening time", null=True, blank=True, help_text="In UTC. Until then only curators can upload."
    )
    closes = models.DateTimeField(
        "closing time", null=True, blank=True, help_text="In UTC. Setting it makes the board a challenge."
    )
    ranking_metric = models.CharField(
        max_length=30, blank=True, help_text="Orders the table. Empty means the protocol's usual one."
    )
    upload_cap = models.PositiveIntegerField(
        null=True, blank=True, help_text="Scored uploads for each participant in the whole challenge."
    )
    rules = models.TextField(
        max_length=20_000, blank=True, help_text="In Markdown. A participant accepts them once."
    )
    late_entries = models.BooleanField(
        "allow later entries", default=False, help_text="They stand apart from the final ranking."
    )
    ranked = models.DateTimeField(null=True, editable=False, help_text="When the final ranking was made.")

    class Meta:
        abstract = True

    @property
    def is_running(self) -> bool:
        """Whether it is a challenge with no final ranking yet, so that its table shows feedback figures."""
        return bool(self.closes) and not self.ranked

    def has_closed(self, now: datetime) -> bool:
        return bool(self.ranked or (self.closes and self.closes <= now))

    def is_over(self, now: datetime) -> bool:
        """Whether it has closed, and takes no later entries either."""
        return self.has_closed(now) and not self.late_entries

    def clean(self) -> None:
        problems = {}
        if self.opens and self.closes and self.closes <= self.opens:
            problems["closes"] = "It must close after it opens."
        if not self.closes and (self.rules or self.upload_cap is not None):
            problems["closes"] = (
                "Rules and a cap on uploads belong to a challenge, which needs a closing time."
            )
        protocol = PROTOCOLS.get(self.protocol_key)
        if protocol and self.ranking_metric not in ("", *(metric.key for metric in protocol.metrics)):
            problems["ranking_metric"] = "The board's protocol has no such metric."
        if problems := problems or self._broken_promises():
            raise ValidationError(problems)

    def _broken_promises(self) -> dict[str, str]:
        stored = type(self)._default_manager.filter(pk=self.pk).first()
        if stored and stored.ranked:
            return {
                name: "The final ranking has been made, so this can no longer change."
                for name in ("opens", "closes", "ranking_metric")
                if getattr(self, name) != getattr(stored, name)
            }
        # A slip in the date would otherwise close the challenge at once, and for good.
        if self.closes and self.closes != (stored and stored.closes) and self.closes < timezone.now() - SLACK:
            return {"closes": "That time has passed. To close the challenge now, enter the present time."}
        if not (stored and stored.closes):
            return {}
        participants = Participant.objects.filter(board=self.pk)
        if not self.closes:
            # Their rows would turn to held-back figures at once.
            problem = "The challenge has participants, so it needs a closing time."
        else:
            problem = "An upload has been accepted since that time. Enter a later one."
            participants = participants.filter(
                user__submissions__board=self.pk,
                user__submissions__created__range=(self.closes, stored.closes),
            )
        return {"closes": problem} if participants.exists() else {}


class Participant(models.Model):
    """A user who has accepted a challenge's rules."""

    board = models.ForeignKey("Board", models.CASCADE, related_name="participants")
    user = models.ForeignKey(User, models.CASCADE, related_name="participations")
    name = models.CharField("name or team", max_length=200, blank=True)
    joined = models.DateTimeField(default=timezone.now)
    entry = models.OneToOneField("Entry", models.SET_NULL, null=True, related_name="participant")
    final = models.ForeignKey(
        "Submission", models.SET_NULL, null=True, related_name="+", help_text="Empty means their best one."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["board", "user"], name="participant_once")]

    def __str__(self) -> str:
        return f"participant {self.pk}"


class Placing(models.Model):
    """A final entry as it stood when its challenge closed."""

    # The paired test sets the first of this many places against each of the others.
    LEADERS = 10

    board = models.ForeignKey("Board", models.CASCADE, related_name="placings")
    # The entry may go with its owner's account; its history and its place stay.
    entry = models.OneToOneField("Entry", models.DO_NOTHING, db_constraint=False, related_name="placing")
    evaluation = models.ForeignKey("Evaluation", models.SET_NULL, null=True, related_name="+")
    figure = models.FloatField(null=True, help_text="Unrounded, so never shown. Empty means no rank.")
    feedback_figure = models.FloatField(
        null=True, help_text="The participant's best, as the table showed it."
    )
    tests = models.JSONField(
        default=dict,
        help_text="If it leads: whether the paired test tells it from each entry close behind.",
    )

    class Meta:
        ordering = [models.F("figure").desc(nulls_last=True), "entry_id"]

    def __str__(self) -> str:
        return f"placing of entry {self.entry_id}"
