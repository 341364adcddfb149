"""The difference between two figures, and what it means in plain words."""

from dataclasses import dataclass

from ..disclosure import HIDDEN_DECIMALS, Verdict
from ..tables.rows import Row


@dataclass(frozen=True)
class Gap:
    metric: str
    heading: str
    difference: float | None
    """The first result's figure minus the second's; higher is better for every metric."""
    text: str
    significant: bool | None
    """None where there is no test."""
    p_value: float | None
    """None where the truth is hidden, too."""
    sentence: str


def gaps_between(a: Row, b: Row, verdicts: dict[str, Verdict], *, exact: bool) -> list[Gap]:
    """Unless both rows are `exact`, a difference has no more digits than the coarser of its two figures."""
    gaps = []
    for first, second in zip(a.cells, b.cells, strict=True):
        key, heading = first.metric.key, first.metric.heading
        if first.value is None or second.value is None:
            lacking = [row.method for row, cell in ((a, first), (b, second)) if cell.value is None]
            sentence = f"There is no {heading} for {' or '.join(lacking)}."
            gaps.append(Gap(key, heading, None, "–", None, None, sentence))
            continue
        decimals = min(first.decimals, second.decimals)
        difference = first.value - second.value
        shown = round(difference, decimals)
        difference = difference if exact else shown or 0
        text = f"{shown:+.{decimals}f}".replace("-", "−") if shown else f"{0:.{decimals}f}"
        verdict = verdicts.get(key)
        significant, p_value = (verdict.significant, verdict.p_value) if verdict else (None, None)
        sentence = _sentence(heading, a.method if difference > 0 else b.method, difference, significant)
        gaps.append(Gap(key, heading, difference, text, significant, p_value, sentence))
    return gaps


def _sentence(heading: str, leader: str, difference: float, significant: bool | None) -> str:
    if significant is None:
        return (
            f"{leader} is ahead in {heading}." if difference else f"{heading} is level, to the digits given."
        )
    if not significant:
        return f"The difference in {heading} is within noise."
    if not difference:
        return f"The difference in {heading} is significant, but too small for {HIDDEN_DECIMALS} decimals."
    return f"{leader} is significantly better in {heading}."
