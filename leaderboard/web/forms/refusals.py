"""Showing a refusal on the form that met it, so that nothing typed is lost."""

from collections.abc import Callable
from typing import Any

from django import forms

from leaderboard.core.errors import Refusal


def attempt(form: forms.BaseForm, act: Callable[..., Any]) -> Any:
    """Call `act` with a valid form's values. A refusal becomes the form's error."""
    try:
        return act(**form.cleaned_data) if form.is_valid() else None
    except Refusal as refusal:
        form.add_error(None, refusal.message)
        return None
