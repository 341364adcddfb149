"""Many rows from a CSV file, and many references from BibTeX."""

import base64
from contextlib import suppress

from django import forms
from django.contrib import messages
from django.core.exceptions import ValidationError
from django.http import HttpResponse
from django.shortcuts import redirect

from leaderboard.models import Reference
from leaderboard.services.literature import reported
from leaderboard.services.literature.bibtex import parse_bibtex, problems_of
from leaderboard.services.literature.references import add_references, content_of
from leaderboard.services.literature.reported import COLUMNS, MOST_BYTES
from leaderboard.web.forms.papers import bibtex_field
from leaderboard.web.requests import SignedInRequest

from .confirmation import WhyForm, page


class RowsForm(WhyForm):
    file = forms.FileField(label="CSV file", required=False)
    previewed = forms.CharField(required=False, widget=forms.HiddenInput)
    field_order = ["file"]

    def content(self) -> bytes:
        if upload := self.cleaned_data["file"]:
            return upload.read(MOST_BYTES + 1)
        with suppress(ValueError):
            if content := base64.b64decode(self.cleaned_data["previewed"]):
                return content
        raise ValidationError("Choose a file.")


def rows(request: SignedInRequest) -> HttpResponse:
    form = RowsForm(request.POST or None, request.FILES or None)
    try:
        if form.is_valid():
            content, why = form.content(), form.cleaned_data["why"]
            if not form.cleaned_data["file"]:
                added = reported.import_rows(content, request.user, why)
                messages.success(request, f"Imported {len(added):,} of the file's rows.")
                return redirect("admin:leaderboard_entry_changelist")
            planned = reported.plan(content)
            carried = {"previewed": base64.b64encode(content).decode(), "why": why}
            new = sum(not row.duplicate for row in planned)
            return page(request, "rows_preview", "Preview", planned=planned, new=new, carried=carried.items())
    except ValidationError as error:
        form.add_error(None, error)
    return page(request, "rows", "Import reported rows", form=form, columns=COLUMNS)


class BibtexForm(WhyForm):
    bibtex = bibtex_field("BibTeX", required=True, max_length=200_000, rows=14)
    field_order = ["bibtex"]

    def clean_bibtex(self) -> list[Reference]:
        papers = parse_bibtex(self.cleaned_data["bibtex"])
        if problems := [f"{paper.key}: {problem}" for paper in papers for problem in problems_of(paper)]:
            raise ValidationError(problems)
        return papers


def bibtex(request: SignedInRequest) -> HttpResponse:
    form = BibtexForm(request.POST or None)
    if not form.is_valid():
        return page(request, "bibtex", "Paste BibTeX", form=form)
    papers, why = form.cleaned_data["bibtex"], form.cleaned_data["why"]
    outcomes = add_references(papers, request.user, why, request.POST.getlist("anyway"))
    results = [
        {
            "pasted": paper,
            "stored": stored,
            "is_new": is_new,
            "differs": content_of(paper) != content_of(stored),
        }
        for paper, (stored, is_new) in zip(papers, outcomes, strict=True)
    ]
    return page(
        request,
        "bibtex_outcome",
        "Pasted papers",
        results=results,
        left_out=any(result["differs"] for result in results),
        carried=[(name, form.data[name]) for name in form.fields],
    )
