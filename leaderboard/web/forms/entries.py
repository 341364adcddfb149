from typing import Any

from django import forms

from leaderboard.models import Entry
from leaderboard.models.fields import validate_link
from leaderboard.services.entries import Details

from .fields import LineField, ParagraphsField
from .papers import PaperFields

TEXT = ("method", "authors", "code_url", "description", "outside_data", "anonymous")


class DetailsForm(PaperFields):
    """What an owner says about an entry."""

    method = LineField(label="Method name", max_length=100)
    authors = LineField(
        label="Submitted by",
        required=False,
        max_length=200,
        help_text="Your name or team. Your email is never shown.",
    )
    unpublished = forms.BooleanField(required=False, label="Unpublished: there is no paper to cite")
    code_url = forms.CharField(
        label="Code link", required=False, max_length=500, validators=[validate_link], widget=forms.URLInput
    )
    description = ParagraphsField(required=False, max_length=2000, widget=forms.Textarea({"rows": 3}))
    outside_data = forms.NullBooleanField(
        label="Was outside training data used?",
        help_text="Pretrained networks and word embeddings count.",
        widget=forms.RadioSelect(choices=[(False, "No"), (True, "Yes")]),
    )
    anonymous = forms.BooleanField(
        required=False,
        label="List anonymously, for blind review",
        help_text="Hides your name, the paper and the code link until you reveal them. The method name and "
        "description stay visible.",
    )

    def clean(self) -> dict[str, Any]:
        self.reference = self.paper()
        if self.reference and self.cleaned_data.get("unpublished"):
            self.add_error("unpublished", "Untick this, or leave the paper out.")
        return self.cleaned_data

    def text(self) -> Details:
        return {name: self.cleaned_data[name] for name in TEXT if name in self.fields}

    def details(self) -> Details:
        """With no paper named, an entry keeps the one that it has."""
        details = self.text()
        if self.reference or self.cleaned_data["unpublished"]:
            details["ref"] = self.reference or ""
        return details


def current_details(entry: Entry) -> Details:
    """The owner's latest wording, reviewed or not."""
    return {name: (entry.proposed or {}).get(name, getattr(entry, name)) for name in TEXT}
