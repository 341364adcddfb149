"""The rows of the tables, and who may see them."""

from collections.abc import Iterable
from typing import Any, NoReturn, Self

from django.contrib.auth.models import AnonymousUser
from django.db import models
from django.db.models import Exists, OuterRef, Q, Value
from django.db.models.functions import Concat, StrIndex
from django.urls import reverse
from django.utils import timezone
from simple_history.manager import HistoricalQuerySet

from .accounts import User
from .audit import Record, recorded_history
from .boards import Board, Edition
from .references import Reference
from .submissions import Evaluation, Part, Submission
from .validators import validate_link

SETUP = ("features", "input_size", "pretraining")
DESCRIPTIVE = ("authors", "ref", "src", "description", "code_url", "outside_data", *SETUP)
# What an owner may write, and a curator reviews.
OWNERS_TEXT = ("method", *DESCRIPTIVE, "printed")
SHOWN_ANONYMOUSLY = ("method", "description", *SETUP)

Viewer = User | AnonymousUser
# A plain False becomes “NOT stale”, with which SQLite sorts the table anew instead of reading its index.
LISTED = Q(state="listed", stale=Value(False))


def cited_keys(entries: Iterable[Any]) -> list[str]:
    """The keys in the Ref. and Src. of entries, or of their records."""
    return [key for entry in entries for key in f"{entry.ref} {entry.src}".split()]


def cites(papers: models.QuerySet[Reference]) -> Q:
    """Whether an entry's Ref. or Src. is among the papers."""

    def padded(text: Any) -> Concat:
        return Concat(Value(" "), text, Value(" "), output_field=models.TextField())

    def in_field(name: str) -> Q:
        among = papers.alias(place=StrIndex(padded(OuterRef(name)), padded("key"))).filter(place__gt=0)
        # Few entries cite several papers, and only those meet the slow test.
        return Q(**{f"{name}__in": papers.values("key")}) | Q(**{f"{name}__contains": " "}) & Q(Exists(among))

    return in_field("ref") | in_field("src")


class EntryQuerySet(models.QuerySet[Any]):
    """The one place that decides who sees an entry, today or in a past table."""

    def listed(self) -> Self:
        return self.filter(LISTED)

    def ranked(self) -> Self:
        """Those that have a rank, the best first. The earlier entry wins a tie."""
        return self.listed().exclude(main_figure=None).order_by("-main_figure", "id")

    def in_table_for(self, viewer: Viewer) -> Self:
        """What is listed, and the viewer's own entries that wait for review."""
        if not viewer.is_authenticated:
            return self.listed()
        return self.filter(LISTED | Q(owner=viewer, state="waiting", stale=False))

    def visible_to(self, viewer: Viewer) -> Self:
        """Whose page the viewer may open."""
        if not viewer.is_authenticated:
            return self.listed()
        return self if viewer.is_staff else self.filter(LISTED | Q(owner=viewer))

    def citing(self, keys: Iterable[str]) -> Self:
        return self.filter(cites(Reference.objects.filter(key__in=list(keys))))


class PastEntryQuerySet(HistoricalQuerySet, EntryQuerySet):
    pass


class EntryRecord(Record):
    transition = models.CharField(max_length=30, blank=True, help_text="Its name in `services.lifecycle`.")

    class Meta:
        abstract = True


class Entry(models.Model):
    """A table row. Write it through `services.lifecycle`, and show it through `reports.tables.rows.Row`."""

    class Origin(models.TextChoices):
        REPORTED = "reported", "reported"
        SCORED = "scored", "scored here"

    class State(models.TextChoices):
        WAITING = "waiting", "waiting for review"
        LISTED = "listed", "listed"
        DECLINED = "declined", "declined"
        HIDDEN = "hidden", "hidden by a curator"
        WITHDRAWN = "withdrawn", "withdrawn"
        MERGED = "merged", "merged into another entry"
        RETRACTED = "retracted", "taken back by a curator"
        DISQUALIFIED = "disqualified", "disqualified"

    # Only a curator leads an entry out of these.
    SET_ASIDE = frozenset({State.HIDDEN, State.MERGED, State.RETRACTED, State.DISQUALIFIED})

    board = models.ForeignKey(Board, models.PROTECT, related_name="entries")
    origin = models.CharField(max_length=10, choices=Origin)
    state = models.CharField(max_length=12, choices=State)
    owner = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="entries")
    created = models.DateTimeField(default=timezone.now)
    first_listed = models.DateTimeField(null=True, editable=False)

    # What the owner writes.
    method = models.CharField("method name", max_length=100)
    authors = models.CharField("submitted by", max_length=200, blank=True)
    ref = models.CharField(
        max_length=300, blank=True, help_text="Keys of the papers that describe the method."
    )
    src = models.CharField(
        max_length=300, blank=True, help_text="Keys of the papers that report the figures."
    )
    description = models.TextField(max_length=2000, blank=True)
    code_url = models.URLField("code link", max_length=500, blank=True, validators=[validate_link])
    outside_data = models.BooleanField("outside training data", null=True, blank=True)
    features = models.CharField("features or backbone", max_length=100, blank=True)
    input_size = models.CharField(max_length=30, blank=True)
    pretraining = models.CharField("pre-training data", max_length=100, blank=True)
    printed = models.JSONField(default=dict, blank=True, help_text="A reported row's figures, as printed.")
    anonymous = models.BooleanField(default=False)
    proposed = models.JSONField(null=True, blank=True, help_text="The owner's edit, waiting for review.")

    # What curators write.
    note = models.TextField(max_length=1000, blank=True, help_text="A public footnote to the row.")
    verdict = models.TextField(blank=True, help_text="A curator's reason, for the owner's eyes.")
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, blank=True, related_name="+")

    # A scored row's source.
    submission = models.OneToOneField(Submission, models.PROTECT, null=True, blank=True, related_name="entry")
    evaluation = models.ForeignKey(Evaluation, models.PROTECT, null=True, blank=True, related_name="+")
    attempts = models.PositiveIntegerField(null=True, blank=True)

    # Derived by `core.derived`, so that the database can sort and filter a table.
    figures = models.JSONField(default=dict, editable=False)
    main_figure = models.FloatField(null=True, editable=False)
    year = models.PositiveSmallIntegerField(null=True, editable=False)
    edition = models.ForeignKey(Edition, models.PROTECT, null=True, editable=False, related_name="entries")
    part = models.CharField(max_length=10, choices=Part, blank=True, editable=False)
    short = models.BooleanField(default=False, editable=False)
    stale = models.BooleanField(
        default=False,
        editable=False,
        help_text="Not scored under the version of its edition that the table shows.",
    )

    history = recorded_history(EntryRecord, historical_queryset=PastEntryQuerySet)
    objects = EntryQuerySet.as_manager()

    class Meta:
        verbose_name_plural = "entries"
        indexes = [
            models.Index(fields=["board", "state", "stale", "-main_figure", "id"], name="entry_table_order")
        ]

    def __str__(self) -> str:
        return self.method

    def save(self, *args: Any, **kwargs: Any) -> NoReturn:
        raise TypeError("An entry is written by a transition: use `services.lifecycle.apply`.")

    def get_absolute_url(self) -> str:
        return reverse("entry", args=[self.pk])

    @property
    def is_listed(self) -> bool:
        return self.state == self.State.LISTED and not self.stale

    @property
    def is_set_aside(self) -> bool:
        return self.state in self.SET_ASIDE

    @property
    def setup(self) -> str:
        return ", ".join(filter(None, (getattr(self, name) for name in SETUP)))

    @property
    def edit_declined(self) -> bool:
        """A listed entry has a verdict only from the declining of its owner's last edit until the next."""
        return self.state == self.State.LISTED and bool(self.verdict)

    @property
    def standing(self) -> str:
        """Its state with all that qualifies it, in a few words, for its owner and for curators."""
        remarks = {
            "anonymously": self.anonymous and self.state == self.State.LISTED,
            "edit waiting": self.proposed and self.state == self.State.LISTED,
            "edit declined": self.edit_declined,
            "no longer fits the truth": self.stale,
        }
        return ", ".join([self.get_state_display(), *(text for text, holds in remarks.items() if holds)])

    def is_owned_by(self, viewer: Viewer) -> bool:
        return viewer.is_authenticated and self.owner_id == viewer.pk

    def latest(self, name: str) -> Any:
        """A field as its owner last wrote it, whether or not that has been approved."""
        return (self.proposed or {}).get(name, getattr(self, name))
