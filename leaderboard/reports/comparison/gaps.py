"""How far apart two results are: in each metric, and word by word."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
from django.utils.text import capfirst

from leaderboard.core.disclosure import Verdict
from leaderboard.reports.tables.rows import Cell, Row

from .detail import WordFigures

# Equal values can be reached by sums in different orders.
TOLERANCE = 1e-12


@dataclass(frozen=True)
class Gap:
    metric: str
    heading: str
    difference: float | None
    """The first result's figure minus the second's; higher is better for every metric."""
    text: str
    """The difference of the two figures as they are shown."""
    significant: bool | None
    """None where there is no test."""
    p_value: float | None
    """None where the truth is hidden, too."""
    sentence: str


@dataclass(frozen=True)
class WordGap:
    word: str
    true: int
    a: float
    b: float


@dataclass(frozen=True)
class WordWins:
    """How many words each side wins, and those on which it leads most, the widest margin first."""

    measure: str
    a: list[WordGap]
    b: list[WordGap]
    a_wins: int
    b_wins: int
    level: int


def gaps_between(a: Row, b: Row, verdicts: Mapping[str, Verdict], *, exact: bool) -> list[Gap]:
    """Unless both rows are `exact`, nothing is known of them beyond the digits that they show."""
    return [
        _gap(a, b, first, second, verdicts.get(first.metric.key), exact)
        for first, second in zip(a.cells, b.cells, strict=True)
    ]


def _gap(a: Row, b: Row, first: Cell, second: Cell, verdict: Verdict | None, exact: bool) -> Gap:
    key, name = first.metric.key, first.metric.name
    if first.value is None or second.value is None:
        lacking = " or ".join(row.method for row, cell in ((a, first), (b, second)) if cell.value is None)
        return Gap(key, name, None, "–", None, None, f"There is no {name} for {lacking}.")
    shown = Decimal(first.text) - Decimal(second.text)
    difference = first.value - second.value if exact else float(shown / first.metric.scale)
    text = f"{shown:+f}".replace("-", "−") if shown else f"{shown:f}"
    leader = a.method if shown > 0 else b.method
    if not verdict:
        sentence = _untested(name, leader, shown, min(first.decimals, second.decimals))
        return Gap(key, name, difference, text, None, None, sentence)
    sentence = _tested(name, leader, shown, verdict.significant)
    return Gap(key, name, difference, text, verdict.significant, verdict.p_value, sentence)


def _untested(name: str, leader: str, shown: Decimal, coarser_decimals: int) -> str:
    if not shown:
        # A name of one word is a symbol, such as mAP, and keeps its case.
        subject = capfirst(name) if " " in name else name
        return f"{subject} is level, to the digits given."
    if abs(shown).scaleb(coarser_decimals) <= 0.5:
        return f"The difference in {name} is within the rounding of the shorter figure."
    return f"{leader} is ahead in {name}."


def _tested(name: str, leader: str, shown: Decimal, significant: bool) -> str:
    if not significant:
        return f"The difference in {name} is within noise."
    if not shown:
        return f"The difference in {name} is significant, but too small for the digits given."
    return f"{leader} is significantly better in {name}."


def word_wins(a: WordFigures, b: WordFigures, most: int) -> list[WordWins]:
    """By each word's F1 and, if both results rank images, by its AP. Each side names at most `most` words."""
    measures = {"F1": (a.f1, b.f1)} | ({"AP": (a.ap, b.ap)} if a.ap is not None and b.ap is not None else {})
    return [_wins(measure, a, first, second, most) for measure, (first, second) in measures.items()]


def _wins(measure: str, figures: WordFigures, a: np.ndarray, b: np.ndarray, most: int) -> WordWins:
    margin = a - b
    order = np.lexsort((-figures.true.astype(int), -np.abs(margin)))
    won, lost = order[margin[order] > TOLERANCE], order[margin[order] < -TOLERANCE]

    def gaps(places: np.ndarray) -> list[WordGap]:
        words = [figures.words[place] for place in places]
        return list(map(WordGap, words, *(column[places].tolist() for column in (figures.true, a, b))))

    level = len(margin) - len(won) - len(lost)
    return WordWins(measure, gaps(won[:most]), gaps(lost[:most]), len(won), len(lost), level)
