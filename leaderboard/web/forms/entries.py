"""The form in which an owner describes an entry."""

from typing import Any

from django import forms

from leaderboard.models import Entry
from leaderboard.models.entries import SETUP
from leaderboard.models.validators import validate_link
from leaderboard.services.entries.owners import Details

from .fields import LineField, ParagraphsField
from .papers import PaperFields

TEXT = ("method", "authors", "code_url", "description", "outside_data", *SETUP, "anonymous")
EXAMPLES = {"features": "e.g. ResNet-101", "input_size": "e.g. 448", "pretraining": "e.g. ImageNet-21k"}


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
    features = LineField(label="Features or backbone", required=False, max_length=100)
    input_size = LineField(label="Input size", required=False, max_length=30)
    pretraining = LineField(label="Pre-training data", required=False, max_length=100)
    outside_data = forms.NullBooleanField(
        label="Was outside training data used?",
        help_text="Pretrained networks and word embeddings count.",
        widget=forms.RadioSelect(choices=[(False, "No"), (True, "Yes")]),
    )
    anonymous = forms.BooleanField(
        required=False,
        label="List anonymously, for blind review",
        help_text="Hides your name, the paper and the code link until you reveal them. The method name, "
        "set-up and description stay visible.",
    )

    def __init__(self, *args: Any, entry: Entry | None = None, **kwargs: Any) -> None:
        super().__init__(*args, entry=entry, **kwargs)
        self.entry = entry
        for name in TEXT:
            self.fields[name].show_hidden_initial = True
        for name in SETUP:
            self.fields[name].widget.attrs |= {"list": f"known-{name}", "placeholder": EXAMPLES[name]}

    def clean(self) -> dict[str, Any]:
        self.reference = self.paper()
        if self.reference and self.cleaned_data.get("unpublished"):
            self.add_error("unpublished", "Untick this, or leave the paper out.")
        return self.cleaned_data

    def text(self) -> Details:
        return {
            name: self.cleaned_data[name] for name in TEXT if name in self.fields and self._is_given(name)
        }

    def _is_given(self, name: str) -> bool:
        """An edit holds only what was changed on the page, so a tab left open undoes nothing done since."""
        if not self.entry:
            return True
        return name in (self.changed_data if self.add_initial_prefix(name) in self.data else self.data)

    def details(self) -> Details:
        """With no paper named, an entry keeps the one that it has."""
        details = self.text()
        if self.reference or self.cleaned_data["unpublished"]:
            details["ref"] = self.reference or ""
        return details


def current_details(entry: Entry) -> Details:
    """The owner's latest wording, reviewed or not."""
    return {name: entry.latest(name) for name in TEXT}
