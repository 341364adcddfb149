"""Uploads, the jobs that score them, and their results."""

import uuid

from django.db import models
from django.urls import reverse
from django.utils import timezone

from .accounts import User
from .boards import Board, Edition, TruthVersion


class Part(models.TextChoices):
    """Which test images a figure comes from. Hidden truth is in two secret parts, unless its share is 0."""

    WHOLE = "whole", "whole test set"
    FEEDBACK = "feedback", "feedback part"
    HELD_BACK = "held-back", "held-back part"


class Submission(models.Model):
    """An uploaded file and its state."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        SCORING = "scoring"
        SCORED = "scored"
        REJECTED = "rejected"  # The file's fault.
        FAILED = "failed"  # Ours.

    PENDING = (Status.QUEUED, Status.SCORING)
    UNSCORED = (Status.REJECTED, Status.FAILED)

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    owner = models.ForeignKey(User, models.SET_NULL, null=True, related_name="submissions")
    board = models.ForeignKey(Board, models.PROTECT, related_name="submissions")
    edition = models.ForeignKey(Edition, models.PROTECT, null=True, related_name="submissions")
    method = models.CharField(max_length=100)
    filename = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    sha256 = models.CharField("SHA-256", max_length=64)
    threshold = models.FloatField(null=True, help_text="As the submitter gave it, if at all.")
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    error = models.TextField(blank=True)
    needs_edition = models.BooleanField(default=False, help_text="Rejected because it fits several editions.")
    notices = models.JSONField(default=list, help_text="The remarks on the file that depend on no label.")
    evaluation = models.ForeignKey(
        "Evaluation",
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="What the owner may see without listing it. None for hidden truth with no feedback part.",
    )
    listed_evaluation = models.ForeignKey(
        "Evaluation",
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="What its row shows once it is listed. Until then it is for curators alone.",
    )
    rescore_error = models.TextField(blank=True, help_text="Why a scored file no longer fits its edition.")
    created = models.DateTimeField(default=timezone.now)
    finished = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-created"]
        indexes = [models.Index(fields=["owner", "created"])]

    def __str__(self) -> str:
        return f"{self.method} ({self.id})"

    def get_absolute_url(self) -> str:
        return reverse("submission", args=[self.id])

    @property
    def path(self) -> str:
        return f"uploads/{self.id}"

    @property
    def present_name(self) -> str:
        """Its entry's method name, which the owner may have changed since the upload."""
        return self.entry.method if hasattr(self, "entry") else self.method

    @property
    def is_pending(self) -> bool:
        return self.status in self.PENDING

    @property
    def is_listable(self) -> bool:
        """Whether it has a score under the truth that its table shows."""
        return self.status == self.Status.SCORED and not self.rescore_error


class Evaluation(models.Model):
    """An immutable result. Its figures leave the server only through `disclosure`."""

    submission = models.ForeignKey(Submission, models.CASCADE, related_name="evaluations")
    truth = models.ForeignKey(TruthVersion, models.PROTECT, related_name="evaluations")
    scorer_version = models.PositiveIntegerField()
    part = models.CharField(max_length=10, choices=Part, default=Part.WHOLE)
    threshold = models.FloatField(null=True, help_text="The one that was used, where the protocol has one.")
    sha256 = models.CharField("file's SHA-256", max_length=64)
    exact_metrics = models.JSONField()
    retrieval = models.JSONField(null=True)
    # Under some protocols it is empty for a moment, since the score does not wait for it.
    statistics = models.BinaryField(help_text="Per-word or per-image values, as .npz.")
    notices = models.JSONField()
    short = models.BooleanField(help_text="The file withholds words, so its row gets no rank.")
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["submission", "truth", "scorer_version", "part"], name="evaluation_once"
            )
        ]

    def __str__(self) -> str:
        return f"evaluation {self.pk}"

    @property
    def is_current(self) -> bool:
        """Whether it was made with the truth and the scorer that its edition's table shows."""
        edition = self.truth.edition
        return (self.truth_id, self.scorer_version) == (edition.truth_id, edition.scorer_version)


class Job(models.Model):
    """Work that a submission still needs. This table is the queue; the broker only wakes workers."""

    submission = models.OneToOneField(Submission, models.CASCADE, related_name="job")
    rescore_truth = models.ForeignKey(TruthVersion, models.CASCADE, null=True, related_name="+")
    due = models.DateTimeField(help_text="Its place in the queue.")
    tries = models.PositiveSmallIntegerField(default=0)
    worker = models.CharField(max_length=300, blank=True, help_text="The process that has claimed it.")
    lease_until = models.DateTimeField(null=True, help_text="Until then, no other worker may claim it.")
    error = models.TextField(
        blank=True, help_text="Ends a rescoring job, and is kept until the table switches."
    )

    def __str__(self) -> str:
        return f"job for {self.submission_id}"
