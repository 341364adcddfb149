"""Figures typed in from a paper: kept as printed, and refused where they cannot be true."""

import re
from collections.abc import Mapping
from decimal import Decimal
from itertools import combinations

from django.core.exceptions import ValidationError

from leaderboard.models import Board
from scoring.protocols import Metric, Protocol

MISSING = {"", "-", "--", "–", "—", "n/a", "na", "#n/a", "nan", "null", "none"}
MOST_DECIMALS = 8
NUMBER = re.compile(r"\+?(\d{1,9}([.,]\d*)?|[.,]\d+)(e[-+]?\d\d?)?", re.ASCII | re.IGNORECASE)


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
    if decimals_in(f"{value:f}") > MOST_DECIMALS:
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


def figures_in_words(printed: Mapping[str, str], protocol: Protocol) -> str:
    return ", ".join(
        f"{metric.name} {printed[metric.key]}" for metric in protocol.metrics if metric.key in printed
    )


def decimals_in(figure: str) -> int:
    return len(figure.partition(".")[2])
