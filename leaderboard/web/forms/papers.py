"""Naming a paper in a form."""

import re

from django import forms
from django.core.exceptions import ValidationError

from leaderboard.models import Reference
from leaderboard.models.fields import validate_link
from leaderboard.services.literature.bibtex import bare_doi, parse_bibtex, problems_of

TYPED = ("paper_title", "paper_authors", "paper_year", "paper_venue", "paper_url")
PARTICLE = re.compile(r"(Van|Von|De|Del|Della|Di|Da|Du|Le|La) ")
TRAILING_INITIALS = re.compile(r"[^,]+ ([A-Z]\.?){1,2}")


def bibtex_field(
    label: str, *, required: bool = False, max_length: int = 20_000, rows: int = 4
) -> forms.CharField:
    widget = forms.Textarea({"rows": rows, "spellcheck": "false", "class": "code"})
    return forms.CharField(label=label, required=required, max_length=max_length, widget=widget)


class PaperFields(forms.Form):
    """A paper, pasted as BibTeX or typed field by field."""

    bibtex = bibtex_field("BibTeX")
    paper_title = forms.CharField(label="Title", required=False, max_length=400)
    paper_authors = forms.CharField(
        label="Authors", required=False, max_length=2000, help_text="With “and” or a semicolon between them."
    )
    paper_year = forms.IntegerField(label="Year", required=False)
    paper_venue = forms.CharField(label="Journal or conference", required=False, max_length=300)
    paper_url = forms.CharField(label="Link or DOI", required=False, max_length=500)

    @property
    def typed_paper_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in TYPED]

    def paper(self) -> Reference | None:
        """The paper, valid but unsaved; None if none is named. For use in `clean`."""
        data = self.cleaned_data
        typed = any(data.get(name) for name in TYPED)
        if data.get("bibtex") and typed:
            raise ValidationError("Give the paper either as BibTeX or in the fields, not both.")
        if not data.get("bibtex") and not typed:
            return None
        reference, *others = parse_bibtex(data["bibtex"]) if data.get("bibtex") else [self._typed_paper()]
        if others:
            raise ValidationError("Paste one BibTeX entry only.")
        if problems := problems_of(reference):
            raise ValidationError(problems)
        return reference

    def _typed_paper(self) -> Reference:
        data = self.cleaned_data
        link = bare_doi(data.get("paper_url", ""))
        is_doi = link.startswith("10.")
        if link and not is_doi:
            validate_link(link)
        return Reference(
            title=data.get("paper_title", ""),
            authors=author_lines(data.get("paper_authors", "")),
            year=data.get("paper_year"),  # type: ignore[misc]  # Validation names what is missing.
            venue=data.get("paper_venue", ""),
            doi=link if is_doi else "",
            url="" if is_doi else link,
        )


def author_lines(typed: str) -> str:
    """Typed names as a reference stores them."""
    return "\n".join(map(_family_first, _split_names(re.sub(r",?(^| )et al\.?$", " and others", typed))))


def _split_names(text: str) -> list[str]:
    names = []
    for piece in re.split(r";|\s(?:and|&)\s", text):
        parts = [part.strip() for part in piece.split(",") if part.strip()]
        # “Ada Byron, Alan Turing” is two people; “Byron, Ada” and “de Freitas, J. F.” are one.
        whole = all(" " in part and part[0].isupper() and not part.endswith(".") for part in parts)
        if whole and not (len(parts) == 2 and PARTICLE.match(parts[0])):
            names += parts
        elif len(parts) <= 2:
            names.append(", ".join(parts))
        else:
            raise ValidationError(
                f"It is unclear how many authors “{piece.strip()}” names. Put “and” between them."
            )
    return names


def _family_first(name: str) -> str:
    """As in BibTeX, the family name starts at the first word in lower case, or else is the last."""
    if TRAILING_INITIALS.fullmatch(name):
        raise ValidationError(
            f"It is unclear which part of “{name}” is the family name. Write it as “Family, Given”."
        )
    words = name.split()
    particles = [place for place, word in enumerate(words) if word.islower() and not name.islower()]
    start = min([*particles, len(words) - 1])
    return f"{' '.join(words[start:])}, {' '.join(words[:start])}" if start > 0 and "," not in name else name
