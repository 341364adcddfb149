import uuid

from django.db import models
from django.utils import timezone

from .accounts import User


class Task(models.Model):
    """Work for the worker other than scoring, such as a letter to send. See `core.background`."""

    class Status(models.TextChoices):
        PENDING = "pending"
        DONE = "done"
        FAILED = "failed"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    title = models.TextField(help_text="What it is, for the status page.")
    # Without a constraint, since a letter to an account that is just being deleted must fail nothing.
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="tasks", db_constraint=False)
    function = models.CharField(max_length=200)
    arguments = models.JSONField(default=dict, help_text="Erased when it ends.")
    light = models.BooleanField(default=False, help_text="Runs beside scoring, not in turn with it.")
    status = models.CharField(max_length=10, choices=Status, default=Status.PENDING, db_index=True)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True, help_text="Why its last try failed.")
    created = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True)
    due = models.DateTimeField(default=timezone.now, help_text="Its place in the queue.")
    tries = models.PositiveSmallIntegerField(default=0)
    worker = models.CharField(max_length=300, blank=True, help_text="The process that has claimed it.")
    lease_until = models.DateTimeField(null=True, help_text="Until then, no other worker may claim it.")

    def __str__(self) -> str:
        return self.title

    @property
    def is_pending(self) -> bool:
        return self.status == self.Status.PENDING
