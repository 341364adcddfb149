from typing import Any

from django import forms
from django.urls import reverse
from django.utils.html import format_html

from leaderboard.models import Board, Entry
from leaderboard.services.literature.figures import clean_figures, figure_fields, is_stated
from leaderboard.services.references import known_keys, resolve_keys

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
        self.initial = {**self.initial, **self.instance.printed}
        if not self.instance.pk:
            self.instance.board = self.board
            self.instance.origin, self.instance.state = Entry.Origin.REPORTED, Entry.State.LISTED

    def clean(self) -> dict[str, Any]:
        printed = self.cleaned_data["printed"] = clean_figures(self, self.board)
        method, listed = self.cleaned_data.get("method", ""), Entry.objects.filter(board=self.board).listed()
        if not self.instance.pk and is_stated(method, printed, listed):
            self.add_error(None, f"{self.board} has {method} with these figures already.")
        return super().clean()


def entry_form(board: Board, *, reported: bool) -> Any:
    """Only a reported row's form has fields for figures."""
    if not reported:
        return type("ScoredForm", (RecordedForm,), citation_fields())
    fields = {**citation_fields(needs_source=True), **figure_fields(board.protocol)}
    return type("ReportedForm", (ReportedForm,), {"board": board, **fields})
