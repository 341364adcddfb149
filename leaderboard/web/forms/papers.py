"""Naming a paper in a form."""

from collections.abc import Mapping
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from leaderboard.core.audit import values_of
from leaderboard.models import Entry, Reference
from leaderboard.models.validators import validate_link
from leaderboard.reports.history.differences import paper_in_words
from leaderboard.reports.tables.snapshot import PRESENT
from leaderboard.services.literature.authors import author_lines, authors_as_typed
from leaderboard.services.literature.bibtex import bare_doi, parse_bibtex, problems_of
from leaderboard.services.literature.references import offers_for

AS_TYPED = ("title", "year", "venue", "volume", "number", "pages", "address")
TYPED = tuple(f"paper_{name}" for name in ("authors", "url", "kind", *AS_TYPED))


def bibtex_field(
    label: str, *, required: bool = False, max_length: int = 20_000, rows: int = 4
) -> forms.CharField:
    widget = forms.Textarea({"rows": rows, "spellcheck": "false", "class": "code"})
    return forms.CharField(label=label, required=required, max_length=max_length, widget=widget)


class PaperFields(forms.Form):
    """A paper, pasted as BibTeX or typed field by field. The fields show the paper that `entry` has now."""

    bibtex = bibtex_field("BibTeX")
    paper_title = forms.CharField(label="Title", required=False, max_length=400)
    paper_authors = forms.CharField(
        label="Authors",
        required=False,
        max_length=4000,
        help_text="With “and” or a semicolon between them. A family name of several words goes in braces: "
        "{García Márquez}, Gabriel José.",
    )
    paper_year = forms.IntegerField(label="Year", required=False)
    paper_venue = forms.CharField(label="Journal or conference", required=False, max_length=300)
    paper_url = forms.CharField(label="Link or DOI", required=False, max_length=500)
    paper_kind = forms.ChoiceField(label="Kind", required=False, choices=[("", "–"), *Reference.Kind.choices])
    paper_volume = forms.CharField(label="Volume", required=False, max_length=30)
    paper_number = forms.CharField(label="Number", required=False, max_length=30)
    paper_pages = forms.CharField(label="Pages", required=False, max_length=30)
    paper_address = forms.CharField(label="Place", required=False, max_length=200)
    offered_paper = forms.ChoiceField(
        label="The site already lists a paper like this", required=False, widget=forms.RadioSelect, initial=""
    )

    def __init__(self, *args: Any, entry: Entry | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.papers = _papers_of(entry) if entry else []
        self.offers = {paper.key: paper for paper in offers_for(self.papers)}
        self.fields["offered_paper"].choices = [  # type: ignore[attr-defined]
            ("", "Keep mine"),
            *((key, f"Cite this instead: {paper_in_words(paper)}") for key, paper in self.offers.items()),
        ]
        shown = _as_fields(self.papers[0]) if len(self.papers) == 1 else {}
        for name in TYPED:
            # The page sends back what it showed, so that a tab left open does not restore an older paper.
            self.fields[name].initial, self.fields[name].show_hidden_initial = shown.get(name), True

    def paper(self) -> Reference | None:
        """The paper that replaces the present one, if any is named. For use in `clean`."""
        data = self.cleaned_data
        pasted = data.get("bibtex")
        typed = any(map(data.get, TYPED)) and any(name in self.changed_data for name in TYPED)
        if pasted and typed:
            raise ValidationError("Give the paper either as BibTeX or in the fields, not both.")
        if offered := self.offers.get(data.get("offered_paper", "")):
            if pasted or typed:
                raise ValidationError("Either change your paper or cite the listed one, not both.")
            return offered
        if pasted:
            return pasted_paper(pasted)
        return _checked(_typed_paper(data, self.papers)) if typed else None


def _papers_of(entry: Entry) -> list[Reference]:
    """Those that its owner's form is about, in the owner's latest wording."""
    field = "src" if entry.origin == Entry.Origin.REPORTED else "ref"
    return list(PRESENT.references(entry.latest(field).split()).values())


def pasted_paper(bibtex: str) -> Reference:
    paper, *others = parse_bibtex(bibtex)
    if others:
        raise ValidationError("Paste one BibTeX entry only.")
    return _checked(paper)


def _checked(paper: Reference) -> Reference:
    if problems := problems_of(paper):
        raise ValidationError(problems)
    return paper


def _typed_paper(data: Mapping[str, Any], present: list[Reference]) -> Reference:
    could_be_web_page = data.get("paper_kind") == Reference.Kind.MISC
    needed = ["title"] if could_be_web_page else ["title", "authors", "year"]
    if missing := [name for name in needed if not data.get(f"paper_{name}")]:
        raise ValidationError([f"The paper has no {name}." for name in missing])
    link = bare_doi(data.get("paper_url", ""))
    is_doi = link.startswith("10.")
    if link and not is_doi:
        validate_link(link)
    # The one field shows a paper's DOI, and its link must not get lost for that.
    unshown = next((paper.url for paper in present if paper.doi == link), "")
    return Reference(
        **{name: data.get(f"paper_{name}", "") for name in AS_TYPED},
        authors=author_lines(data.get("paper_authors", "")),
        kind=data.get("paper_kind") or Reference.Kind.MISC,
        doi=link if is_doi else "",
        url=unshown if is_doi else link,
    )


def _as_fields(paper: Reference) -> dict[str, Any]:
    values = values_of(paper, ["kind", *AS_TYPED])
    values |= {"authors": authors_as_typed(paper.authors), "url": paper.doi or paper.url}
    return {f"paper_{name}": value for name, value in values.items()}


def remark_on_paper(request: HttpRequest, form: PaperFields, entry: Entry) -> None:
    """Tell an owner if the paper they have just named may have other authors, or be listed here already."""
    papers, edit = _papers_of(entry), reverse("edit_entry", args=[entry.pk])
    typed = form.cleaned_data["paper_authors"] if "paper_authors" in form.changed_data else ""
    try:
        # BibTeX's stricter reading refuses what, when typed, is taken as two people.
        author_lines(typed, bibtex=True)
    except ValidationError as doubt:
        text = 'The authors were read as {}. {} If this is wrong, <a href="{}">correct it</a>.'
        messages.info(request, format_html(text, " and ".join(papers[0].names), doubt.message, edit))
    if offers := offers_for(papers):
        text = 'Your paper is stored as given. If it is the same as {}, <a href="{}">cite that instead</a>.'
        messages.info(request, format_html(text, offers[0].short, edit))
