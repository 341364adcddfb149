"""Datasets, their boards, each board's editions, and the versions of an edition's truth."""

from copy import copy

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from scoring.protocols import PROTOCOLS, Protocol
from scoring.reading.limits import max_file_bytes

from .audit import recorded_history
from .challenges import ChallengeSettings
from .validators import validate_link

DEFAULT_EDITION = "default"


class Dataset(models.Model):
    name = models.CharField(max_length=100, unique=True)
    description = models.TextField(blank=True)
    credit = models.TextField(blank=True, help_text="Who collected and labelled the images.")
    history = recorded_history()

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name


class BoardQuerySet(models.QuerySet["Board"]):
    def with_editions(self) -> "BoardQuerySet":
        editions = models.Prefetch("editions", Edition.objects.select_related("truth"))
        return self.select_related("dataset").prefetch_related(editions)

    def challenges(self) -> "BoardQuerySet":
        return self.filter(closes__isnull=False)


class Board(ChallengeSettings):
    """One table: a dataset under one protocol."""

    dataset = models.ForeignKey(Dataset, models.PROTECT, related_name="boards")
    slug = models.SlugField(unique=True, help_text="The board's name in addresses and in the API.")
    title = models.CharField(max_length=100)
    protocol_key = models.CharField(
        "protocol",
        max_length=30,
        choices=[(key, protocol.title) for key, protocol in PROTOCOLS.items()],
        default="annotation",
    )
    description = models.TextField(blank=True, help_text="The split, and anything particular to this table.")
    caveat = models.TextField(
        blank=True, help_text="Shown beside the table, such as why its rows are only roughly comparable."
    )
    images_url = models.URLField("link to the images", max_length=500, blank=True, validators=[validate_link])
    labels_url = models.URLField("link to the labels", max_length=500, blank=True, validators=[validate_link])
    vocabulary_size = models.PositiveIntegerField(
        null=True, blank=True, help_text="Bounds reported word counts until the board has truth."
    )
    is_open = models.BooleanField("open for uploads", default=True)
    review = models.BooleanField(
        default=False,
        help_text="List a researcher's entry only once it is approved. A board's first hidden truth turns "
        "this on.",
    )
    quota = models.PositiveIntegerField(
        null=True,
        blank=True,
        help_text="Scored uploads for each user in 24 hours. Empty means the site's default.",
    )
    listing_quota = models.PositiveIntegerField(
        default=4, help_text="Rows that each user may list in 30 days, where the truth is hidden."
    )
    no_truth_reason = models.TextField(blank=True, help_text="Shown for as long as the board has no truth.")
    synthetic = models.BooleanField(default=False, help_text="Label the board as made-up data.")
    group = models.CharField(
        max_length=100, blank=True, help_text="Boards of one group stand under this heading on the home page."
    )
    position = models.PositiveIntegerField(
        default=100, help_text="Lower numbers stand first on the home page."
    )
    history = recorded_history()

    objects = BoardQuerySet.as_manager()

    class Meta:
        ordering = ["position", "title"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("board", args=[self.slug])

    def locked(self) -> "Board":
        """The board as it is now. Its closing, and new truth for it, wait until the transaction ends."""
        return Board.objects.select_for_update(no_key=True).get(pk=self.pk)

    @property
    def protocol(self) -> Protocol:
        """With the board's own ranking metric, if it has one, as the main metric."""
        protocol = PROTOCOLS[self.protocol_key]
        if self.ranking_metric:
            protocol = copy(protocol)
            protocol.main_metric = self.ranking_metric
        return protocol

    @property
    def ready_editions(self) -> list["Edition"]:
        return [edition for edition in self.editions.all() if edition.truth_id]

    @property
    def open_editions(self) -> list["Edition"]:
        return [edition for edition in self.ready_editions if edition.is_open]

    @property
    def has_several_editions(self) -> bool:
        return len(self.ready_editions) > 1

    @property
    def has_hidden_truth(self) -> bool:
        return any(edition.current.hidden for edition in self.ready_editions)

    @property
    def closed_reason(self) -> str:
        """Why the board takes no uploads; empty if it does."""
        if not self.ready_editions:
            return self.no_truth_reason or "Its test labels have not been loaded on this site yet."
        if self.ranked and not self.late_entries:
            return "Its challenge has closed."
        return "" if self.is_open and self.open_editions else "The curators have closed it."

    @property
    def daily_quota(self) -> int:
        if self.quota is not None:
            return self.quota
        return settings.HIDDEN_QUOTA if self.has_hidden_truth else settings.PUBLIC_QUOTA

    @property
    def word_count(self) -> int | None:
        return max((edition.current.words for edition in self.ready_editions), default=self.vocabulary_size)


class EditionQuerySet(models.QuerySet["Edition"]):
    def with_truth(self) -> "EditionQuerySet":
        return self.exclude(truth=None).select_related("truth", "board")


class Edition(models.Model):
    """One release of a dataset's test truth."""

    board = models.ForeignKey(Board, models.PROTECT, related_name="editions")
    name = models.SlugField()
    is_open = models.BooleanField("open for uploads", default=True)
    # Together these two say which evaluations the table shows. Only `queue.rescoring` changes them.
    truth = models.ForeignKey("TruthVersion", models.PROTECT, null=True, related_name="+", editable=False)
    scorer_version = models.PositiveIntegerField(default=0, editable=False)
    next_truth = models.ForeignKey(
        "TruthVersion",
        models.PROTECT,
        null=True,
        related_name="+",
        editable=False,
        help_text="Set while stored files are being rescored.",
    )
    history = recorded_history()

    objects = EditionQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["board", "name"], name="edition_name_once")]

    def __str__(self) -> str:
        return self.name

    @property
    def is_default(self) -> bool:
        """Whether it is a board's usual only edition, whose name tells a reader nothing."""
        return self.name == DEFAULT_EDITION

    @property
    def current(self) -> "TruthVersion":
        assert self.truth
        self.truth.edition = self  # Saves a query.
        return self.truth

    @property
    def latest(self) -> "TruthVersion":
        """The truth that is in effect, or will be once the stored files have been rescored."""
        return self.next_truth or self.current

    @property
    def offers_labels(self) -> bool:
        """Whether anybody may download the test labels. That ends as soon as a curator hides them."""
        return not (self.current.hidden or self.latest.hidden)

    @property
    def max_upload_bytes(self) -> int:
        columns = max(self.current.words, self.current.categories)
        return max_file_bytes(self.current.images, columns, settings.JOB_MEGABYTES * 2**20)


class TruthVersion(models.Model):
    """An edition's labels at one time, immutable. New visibility or new parts make a new version too."""

    edition = models.ForeignKey(Edition, models.PROTECT, related_name="versions")
    name = models.CharField(
        max_length=12,
        default="",
        help_text="Random for hidden truth, since a hash would confirm a guess of the labels.",
    )
    sha256 = models.CharField(max_length=64, help_text="Of the stored zip, which holds the parts too.")
    labels_sha256 = models.CharField(max_length=64, default="", help_text="Of the same without the parts.")
    catalog_sha256 = models.CharField(
        max_length=64, default="", help_text="Of the images and words in their order; empty if not known."
    )
    hidden = models.BooleanField()
    images = models.PositiveIntegerField()
    feedback_images = models.PositiveIntegerField(default=0, help_text="The others are held back.")
    gave_feedback = models.BooleanField(
        default=False, help_text="Set by its first feedback figure, and kept if that result is deleted."
    )
    train_images = models.PositiveIntegerField()
    words = models.PositiveIntegerField()
    categories = models.PositiveIntegerField()
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["edition", "sha256", "hidden"], name="truth_version_once")
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def visibility(self) -> str:
        return "hidden" if self.hidden else "public"

    @property
    def feedback_share(self) -> float:
        return self.feedback_images / self.images

    @property
    def path(self) -> str:
        return f"truth/{self.sha256}.zip"
