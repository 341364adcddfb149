from django.db import models


class TablesVersion(models.Model):
    """One row, whose token changes with anything that a table shows. See `core.audit.changing_tables`."""

    token = models.CharField(max_length=32)

    def __str__(self) -> str:
        return self.token


class Seeded(models.Model):
    """A piece of initial content that was loaded once, so that no later start undoes a curator's work."""

    key = models.CharField(max_length=300, primary_key=True)

    def __str__(self) -> str:
        return self.key


class Heartbeat(models.Model):
    """When a scoring process, or the scheduler, was last at work."""

    name = models.CharField(max_length=300, primary_key=True)
    seen = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
