"""A researcher proposes a result that a paper reports."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError

from leaderboard.models import Board, Entry, Reference
from leaderboard.reports.tables.snapshot import PRESENT
from leaderboard.services.entries.owners import Details
from scoring.protocols import Metric

from .entries import DetailsForm, current_details
from .figures import as_typed, clean_figures, figure_fields, how_to_type
from .papers import bibtex_field, pasted_paper


class ProposalForm(DetailsForm):
    """A new reported row or, given `entry`, its owner's correction. The paper is its Src."""

    ref_bibtex = bibtex_field("BibTeX of the paper that describes the method")
    outside_data = forms.NullBooleanField(
        label="Was outside training data used?",
        help_text="Pretrained networks and word embeddings count.",
        widget=forms.RadioSelect(choices=[(False, "No"), (True, "Yes"), ("", "Not stated")]),
    )

    def __init__(self, board: Board, data: Any = None, entry: Entry | None = None) -> None:
        self.board, self.entry = board, entry
        initial = (
            {**current_details(entry), **as_typed(board.protocol, entry.latest("printed"))} if entry else {}
        )
        super().__init__(data, initial=initial, entry=entry)
        for key, field in figure_fields(board.protocol).items():
            self.fields[key], field.show_hidden_initial = field, True
        # A reported row stands on its paper, which anonymity would hide.
        del self.fields["anonymous"], self.fields["unpublished"]

    def _latest(self, name: str) -> Any:
        return self.entry.latest(name) if self.entry else None

    @property
    def figures(self) -> list[tuple[Metric, forms.BoundField]]:
        return [(metric, self[metric.key]) for metric in self.board.protocol.metrics]

    @property
    def figures_help(self) -> str:
        return how_to_type(self.board.protocol)

    @property
    def method_papers(self) -> list[Reference]:
        """The row's present Ref., where that is not its Src."""
        cited = PRESENT.references((self._latest("ref") or "").split()).values()
        return [paper for paper in cited if paper not in self.papers]

    def clean(self) -> dict[str, Any]:
        for metric in self.board.protocol.metrics:
            if not self._is_given(metric.key):
                self.cleaned_data[metric.key] = self.initial.get(metric.key, "")
        self.printed = clean_figures(self, self.board)
        pasted = self.cleaned_data.get("ref_bibtex")
        try:
            self.described_in = pasted_paper(pasted) if pasted else None
        except ValidationError as error:
            self.add_error("ref_bibtex", error)
        super().clean()
        if not self.reference and not self.entry:
            raise ValidationError("Name the paper that reports the figures, as BibTeX or in the fields.")
        return self.cleaned_data

    def details(self) -> Details:
        details = {**self.text(), "printed": self.printed}
        if self.reference:
            details["src"] = self.reference
            if self._latest("ref") == self._latest("src"):
                details["ref"] = self.reference
        if self.described_in:
            details["ref"] = self.described_in
        return details


def edit_form(entry: Entry, data: Any = None) -> DetailsForm:
    if entry.origin == Entry.Origin.REPORTED:
        return ProposalForm(entry.board, data, entry)
    return DetailsForm(data, initial=current_details(entry), entry=entry)
