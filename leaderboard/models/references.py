"""The papers that entries cite."""

import re
from urllib.parse import quote

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from .accounts import User
from .audit import recorded_history
from .validators import validate_link

validate_key = RegexValidator(
    r"^[A-Za-z0-9][\w:.-]*\Z", "Use letters, digits and : . _ - only.", flags=re.ASCII
)


class Reference(models.Model):
    """A paper, in plain Unicode. Entries name it by its key, which therefore never changes."""

    class Kind(models.TextChoices):
        ARTICLE = "article", "Journal article"
        INPROCEEDINGS = "inproceedings", "Conference paper"
        INCOLLECTION = "incollection", "Book chapter"
        BOOK = "book", "Book"
        PHDTHESIS = "phdthesis", "PhD thesis"
        MASTERSTHESIS = "mastersthesis", "Master's thesis"
        THESIS = "thesis", "Thesis"
        TECHREPORT = "techreport", "Technical report"
        MISC = "misc", "Preprint or other"

    key = models.CharField(max_length=60, unique=True, validators=[validate_key])
    kind = models.CharField(max_length=20, choices=Kind, default=Kind.MISC)
    title = models.CharField(max_length=400)
    authors = models.TextField(max_length=4000, blank=True, help_text="One a line, as “Family, Given”.")
    venue = models.CharField(max_length=300, blank=True, help_text="Journal, conference or university.")
    year = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1900), MaxValueValidator(2100)]
    )
    volume = models.CharField(max_length=30, blank=True)
    number = models.CharField(max_length=30, blank=True)
    pages = models.CharField(max_length=30, blank=True)
    address = models.CharField(max_length=200, blank=True)
    doi = models.CharField(
        "DOI",
        max_length=200,
        blank=True,
        validators=[RegexValidator(r"^10\.\d{4,9}/\S+\Z", "Enter a DOI such as 10.1109/TPAMI.2007.61.")],
    )
    url = models.URLField("link", max_length=500, blank=True, validators=[validate_link])
    added_by = models.ForeignKey(User, models.SET_NULL, null=True, editable=False, related_name="+")
    # A merged duplicate stays, so that its key still resolves in past tables.
    merged_into = models.ForeignKey("self", models.PROTECT, null=True, editable=False, related_name="+")
    history = recorded_history()

    class Meta:
        ordering = ["year", "key"]

    def __str__(self) -> str:
        return f"{self.key}: {self.title}"

    def clean(self) -> None:
        missing = [name for name in ("authors", "year") if not getattr(self, name)]
        if missing and not (self.kind == self.Kind.MISC and self.url):
            raise ValidationError(dict.fromkeys(missing, "Only a web page with its link may lack this."))

    @property
    def families(self) -> list[str]:
        return [line.partition(",")[0].strip() for line in self.authors.splitlines() if line.strip()]

    @property
    def names(self) -> list[str]:
        """The authors as they are read aloud: “Given Family”."""
        parts = (
            [part.strip() for part in line.split(",")] for line in self.authors.splitlines() if line.strip()
        )
        names = [" ".join([*rest[-1:], family, *rest[:-1]]).strip() for family, *rest in parts]
        return ["et al" if name == "others" else name for name in names]

    @property
    def short(self) -> str:
        """As running text cites it: “Feng et al. (2004)”."""
        families = self.families or [self.title]
        who = f"{families[0]} et al." if len(families) > 2 or "others" in families else " and ".join(families)
        return f"{who} ({self.year})" if self.year else who

    @property
    def source(self) -> str:
        """Where and when it appeared."""
        kind = self.get_kind_display() if self.kind.endswith("thesis") else ""
        issue = f"{self.volume}({self.number})" if self.number else self.volume
        pages = f"pp. {self.pages}" if self.pages else ""
        return ", ".join(filter(None, [kind, self.venue, issue, pages, self.address, str(self.year or "")]))

    @property
    def link(self) -> str:
        return f"https://doi.org/{quote(self.doi)}" if self.doi else self.url
