"""Figures typed in from a paper: kept as printed, and refused where they cannot be true."""

import re
from collections.abc import Mapping
from decimal import Decimal
from itertools import combinations

from django import forms
from django.core.exceptions import ValidationError

from leaderboard.models import Board, Entry
from leaderboard.models.entries import EntryQuerySet
from scoring.protocols import PROTOCOLS, Metric, Protocol

MISSING = {"", "-", "--", "–", "—", "n/a", "na", "#n/a", "nan", "null", "none"}
MOST_DECIMALS = 8
NUMBER = re.compile(r"\+?(\d{1,9}([.,]\d*)?|[.,]\d+)(e[-+]?\d\d?)?", re.ASCII | re.IGNORECASE)
# Along each of these, a figure counts all that the one before it does.
RISING = ([f"accuracy_r{rank}" for rank in range(1, 6)], ["coverage_thresholded", "coverage"])
HEADINGS = {metric.key: metric.heading for protocol in PROTOCOLS.values() for metric in protocol.metrics}


def typed_metrics(protocol: Protocol) -> list[Metric]:
    return [metric for metric in protocol.metrics if not metric.derive]


def figure_fields(protocol: Protocol) -> dict[str, forms.Field]:
    return {
        metric.key: forms.CharField(
            label=metric.heading,
            required=False,
            max_length=30,
            widget=forms.TextInput({"inputmode": "decimal", "autocomplete": "off"}),
        )
        for metric in typed_metrics(protocol)
    }


def _count(text: str, most: int | None) -> str:
    # pandas writes 137.0 in a column with gaps; 1.000 could be a thousand.
    if not (whole := re.fullmatch(r"\+?(\d{1,9})([.,]00?)?", text, re.ASCII)):
        raise ValidationError(f"“{text}” is not a count of words. Enter a whole number, such as 137.")
    count = int(whole[1])
    if most is not None and count > most:
        raise ValidationError(
            f"{count} is more than the {most} words that this board has. Is it the right board?"
        )
    return str(count)


def _share(text: str) -> str:
    digits = text.removesuffix("%").strip()
    if not NUMBER.fullmatch(digits):
        raise ValidationError(f"“{text}” is not a share. Enter a number from 0 to 1, such as 0.23.")
    share = Decimal(digits.replace(",", ".")).scaleb(0 if digits == text else -2)
    if share > 1:
        cure = (
            f" If it is a percentage, enter {share.scaleb(-2):f}." if share <= 100 and digits == text else ""
        )
        raise ValidationError(f"{text} is impossible: this is a share from 0 to 1.{cure}")
    if len(f"{share:f}".partition(".")[2]) > MOST_DECIMALS:
        raise ValidationError(
            f"{text} has more than {MOST_DECIMALS} decimals. Enter it as the paper prints it."
        )
    return f"{share:f}"


def read_figures(board: Board, typed: Mapping[str, str]) -> dict[str, str]:
    """An entry's `printed`. Raises every problem at once, by metric key."""
    printed, problems = {}, {}
    for metric in typed_metrics(board.protocol):
        if (text := typed.get(metric.key, "").strip()).lower() in MISSING:
            continue
        try:
            printed[metric.key] = _count(text, board.word_count) if metric.is_count else _share(text)
        except ValidationError as error:
            problems[metric.key] = error
    for keys in RISING:
        for low, high in combinations([key for key in keys if key in printed], 2):
            if Decimal(printed[high]) < Decimal(printed[low]):
                problems[high] = ValidationError(
                    f"{printed[high]} is below the {printed[low]} of {board.protocol.metric(low).heading}, "
                    "which it includes. Are the columns in the right order?"
                )
    if problems:
        raise ValidationError(problems)
    if not printed:
        raise ValidationError("Give at least one figure.")
    return printed


def clean_figures(form: forms.BaseForm, board: Board) -> dict[str, str]:
    """For the `clean` of a form with `figure_fields`."""
    try:
        return read_figures(board, form.cleaned_data)
    except ValidationError as error:
        form.add_error(None, error)
        return {}


def identity(method: str, printed: Mapping[str, str]) -> object:
    """Equal for two rows of a board that state the same result."""
    return method.casefold(), frozenset((key, Decimal(text)) for key, text in printed.items())


def is_stated(method: str, printed: Mapping[str, str], entries: EntryQuerySet) -> bool:
    """Whether a reported row among `entries` states this result."""
    namesakes = entries.filter(origin=Entry.Origin.REPORTED, method__iexact=method)
    return identity(method, printed) in {identity(*row) for row in namesakes.values_list("method", "printed")}


def figures_in_words(printed: Mapping[str, str]) -> str:
    return ", ".join(f"{heading} {printed[key]}" for key, heading in HEADINGS.items() if key in printed)
