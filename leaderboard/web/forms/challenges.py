"""The form that accepts a challenge's rules."""

from django import forms

from .fields import LineField


class JoinForm(forms.Form):
    name = LineField(
        label="Your name or team",
        required=False,
        max_length=200,
        help_text="Shown with your entry. Your email is never shown, but the curators can use it.",
    )
    accept = forms.BooleanField(
        label="I accept these rules", error_messages={"required": "Tick this to take part."}
    )
