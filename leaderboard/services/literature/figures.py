"""Figures typed in from a paper: kept as printed, and refused where they cannot be true."""

import re
from collections.abc import Mapping
from decimal import Decimal
from itertools import combinations

from django import forms
from django.core.exceptions import ValidationError

from leaderboard.models import Board
from scoring.protocols import PROTOCOLS, Metric, Protocol

MISSING = {"", "-", "--", "–", "—", "n/a", "na", "#n/a", "nan", "null", "none"}
MOST_DECIMALS = 8
NUMBER = re.compile(r"\+?(\d{1,9}([.,]\d*)?|[.,]\d+)(e[-+]?\d\d?)?", re.ASCII | re.IGNORECASE)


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
    percent = protocol.metric(protocol.main_metric).percent
    scale, example = ("Percentages", "81.0, not 81") if percent else ("Shares from 0 to 1", "0.30, not 0.3")
    derived = " The site works out an F1 that is left out." if any(m.derive for m in protocol.metrics) else ""
    return f"{scale}, with the paper's digits: {example}. Leave out what it does not report.{derived}"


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


def _share(text: str, metric: Metric) -> str:
    """In the metric's own scale: a percentage where its literature prints those."""
    digits = text.removesuffix("%").strip()
    has_sign = digits != text
    wanted = "percentage from 0 to 100" if metric.percent else "share from 0 to 1"
    if not NUMBER.fullmatch(digits):
        raise ValidationError(f"“{text}” is not a {wanted}. Enter one such as {metric.format(0.235)}.")
    value = Decimal(digits.replace(",", ".")).scaleb(-2 if has_sign and not metric.percent else 0)
    if value > metric.scale:
        cure = f" If it is a percentage, enter {value.scaleb(-2):f}." if value <= 100 and not has_sign else ""
        raise ValidationError(f"{text} is impossible: this is a {wanted}.{cure}")
    if metric.percent and 0 < value <= 1 and not has_sign:
        raise ValidationError(
            f"This is a {wanted}. If {text} is a share, enter {value.scaleb(2):f}; if not, enter {text}%."
        )
    if len(f"{value:f}".partition(".")[2]) > MOST_DECIMALS:
        raise ValidationError(
            f"{text} has more than {MOST_DECIMALS} decimals. Enter it as the paper prints it."
        )
    return f"{value:f}"


def read_figures(board: Board, typed: Mapping[str, str]) -> dict[str, str]:
    """An entry's `printed`. Raises every problem at once, by metric key."""
    printed, problems = {}, {}
    for metric in board.protocol.metrics:
        if (text := typed.get(metric.key, "").strip()).lower() in MISSING:
            continue
        try:
            printed[metric.key] = _count(text, board.word_count) if metric.is_count else _share(text, metric)
        except ValidationError as error:
            problems[metric.key] = error
    for keys in board.protocol.rising:
        for low, high in combinations([key for key in keys if key in printed], 2):
            if Decimal(printed[high]) < Decimal(printed[low]):
                problems[high] = ValidationError(
                    f"{printed[high]} is below the {printed[low]} of {board.protocol.metric(low).name}, "
                    "which it includes. Are the columns in the right order?"
                )
    if problems:
        raise ValidationError(problems)
    if not printed:
        raise ValidationError("Give at least one figure.")
    return printed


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


def figures_in_words(printed: Mapping[str, str], protocol: Protocol | None = None) -> str:
    """Without a protocol, each metric has the name that the first protocol with its key gives it."""
    names: dict[str, str] = {}
    for each in [protocol] if protocol else PROTOCOLS.values():
        names |= {metric.key: metric.name for metric in each.metrics if metric.key not in names}
    return ", ".join(f"{name} {printed[key]}" for key, name in names.items() if key in printed)
