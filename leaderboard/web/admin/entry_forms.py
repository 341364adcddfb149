"""The forms in which a curator adds or edits an entry."""

from typing import Any

from django import forms
from django.urls import reverse
from django.utils.html import format_html

from leaderboard.models import Board, Entry
from leaderboard.models.entries import SETUP
from leaderboard.services.literature.duplicates import KnownResults
from leaderboard.services.literature.references import known_keys, resolve_keys
from leaderboard.web.forms.figures import as_typed, clean_figures, figure_fields

from .base import RecordedForm


class KeysField(forms.CharField):
    def __init__(self, label: str, papers: str, required: bool = False) -> None:
        address = reverse("admin:leaderboard_reference_changelist")
        hint = format_html('<a href="{}" target="_blank">Keys</a> of the papers that {}.', address, papers)
        super().__init__(label=label, max_length=300, required=required, help_text=hint)

    def clean(self, value: Any) -> str:
        keys = resolve_keys(super().clean(value), known_keys())
        self.validate(keys)
        self.run_validators(keys)
        return keys


def citation_fields(*, needs_source: bool = False) -> dict[str, forms.Field]:
    return {
        "ref": KeysField("Ref.", "describe the method"),
        "src": KeysField("Src.", "report the figures", needs_source),
    }


class ReportedForm(RecordedForm):
    board: Board

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial = {**self.initial, **as_typed(self.board.protocol, self.instance.printed)}
        if not self.instance.pk:
            self.instance.board = self.board
            self.instance.origin = Entry.Origin.REPORTED

    def clean(self) -> dict[str, Any]:
        printed = self.cleaned_data["printed"] = clean_figures(self, self.board)
        text = {name: self.cleaned_data.get(name, "") for name in ("method", *SETUP)}
        stated = Entry(board=self.board, printed=printed, **text)
        if not self.instance.pk and stated in KnownResults(self.board.entries.listed()):
            self.add_error(None, f"{self.board} has {stated} with these figures already.")
        return super().clean()


def entry_form(board: Board, *, reported: bool) -> Any:
    """Only a reported row's form has fields for figures."""
    if not reported:
        return type("ScoredForm", (RecordedForm,), citation_fields())
    fields = {**citation_fields(needs_source=True), **figure_fields(board.protocol)}
    return type("ReportedForm", (ReportedForm,), {"board": board, **fields})
