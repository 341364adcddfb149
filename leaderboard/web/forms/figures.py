"""The fields in which a paper's figures are typed."""

from collections.abc import Mapping
from decimal import Decimal

from django import forms
from django.core.exceptions import ValidationError

from leaderboard.models import Board
from leaderboard.services.literature.figures import read_figures
from scoring.protocols import Protocol


def figure_fields(protocol: Protocol) -> dict[str, forms.Field]:
    return {
        metric.key: forms.CharField(
            label=metric.name,
            required=False,
            max_length=30,
            widget=forms.TextInput({"inputmode": "decimal", "autocomplete": "off"}),
        )
        for metric in protocol.metrics
    }


def how_to_type(protocol: Protocol) -> str:
    """The help that goes with `figure_fields`."""
    percent = protocol.main.percent
    scale, example = ("Percentages", "81.0, not 81") if percent else ("Shares from 0 to 1", "0.30, not 0.3")
    derived = " The site works out an F1 that is left out." if any(m.derive for m in protocol.metrics) else ""
    return f"{scale}, with the paper's digits: {example}. Leave out what it does not report.{derived}"


def as_typed(protocol: Protocol, printed: Mapping[str, str]) -> dict[str, str]:
    """Stored figures as a form shows them, so that `read_figures` takes them back unchanged."""
    return {
        key: f"{text}%" if protocol.metric(key).percent and Decimal(text) <= 1 else text
        for key, text in printed.items()
    }


def clean_figures(form: forms.BaseForm, board: Board) -> dict[str, str]:
    """For the `clean` of a form with `figure_fields`."""
    try:
        return read_figures(board, form.cleaned_data)
    except ValidationError as error:
        form.add_error(None, error)
        return {}
