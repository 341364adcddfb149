"""A result's detail, laid out for its page."""

from dataclasses import dataclass
from math import log
from operator import attrgetter

from django.core.paginator import Page, Paginator
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from leaderboard.reports.tables.rows import Cell
from scoring.protocols import Metric

from .detail import ResultDetail, RetrievalPoint, WordResult

WORD_COLUMNS = {
    "word": "Word",
    "true": "True",
    "assigned": "Assigned",
    "correct": "Correct",
    "precision": "P",
    "recall": "R",
    "ap": "AP",
}
WORDS_PER_PAGE = 1000
# The plot's place in the retrieval curve's view box.
LEFT, RIGHT, TOP, BOTTOM = 36, 300, 12, 172


@dataclass(frozen=True)
class Heading:
    label: str
    sort: str
    """The order that a click on it asks for."""
    direction: str


def metric_lines(cells: list[Cell], detail: ResultDetail) -> list[tuple[Cell, str, list[str]]]:
    """Each metric that has a value, with its interval and its value in each band."""
    return [
        (
            cell,
            " – ".join(map(metric.format, interval)),
            [metric.format(b.metrics.get(metric.key)) for b in detail.bands],
        )
        for cell in cells
        if (interval := detail.intervals[(metric := cell.metric).key])
    ]


@dataclass(frozen=True)
class WordTable:
    headings: list[Heading]
    page: Page
    rows: SafeString


def word_table(words: list[WordResult], share: Metric, order: str, page: str) -> WordTable:
    """Shares are written as that metric is. By default, the most frequent words come first."""
    columns = [name for name in WORD_COLUMNS if getattr(words[0], name) is not None]
    order = order if order.removeprefix("-") in columns else "-true"
    column, descending = order.removeprefix("-"), order.startswith("-")
    key = (lambda word: word.word.casefold()) if column == "word" else attrgetter(column)
    headings = []
    for name in columns:
        direction = {name: "ascending", f"-{name}": "descending"}.get(order, "")
        ascending_next = descending if direction else name == "word"
        headings.append(Heading(WORD_COLUMNS[name], name if ascending_next else f"-{name}", direction))
    shown = Paginator(sorted(words, key=key, reverse=descending), WORDS_PER_PAGE).get_page(page)
    # A template loop over a thousand words would take most of the page's time.
    return WordTable(headings, shown, mark_safe("".join(_word_row(word, share) for word in shown)))


def _word_row(word: WordResult, share: Metric) -> str:
    shares = [share.format(value) for value in (word.precision, word.recall, word.ap) if value is not None]
    cells = "".join(f"<td>{figure}</td>" for figure in (word.true, word.assigned, word.correct, *shares))
    return f'<tr><th scope="row">{escape(word.word)}</th>{cells}</tr>'


def _height(share: float) -> float:
    return round(BOTTOM - share * (BOTTOM - TOP), 1)


def curve(points: list[RetrievalPoint]) -> dict[str, object]:
    """Coordinates for the retrieval curve, with n on a logarithmic axis."""
    xs = [round(LEFT + (RIGHT - LEFT) * log(point.n) / log(max(points[-1].n, 2)), 1) for point in points]
    return {
        "x_ticks": [(x, point.n) for x, point in zip(xs, points, strict=True)],
        "y_ticks": [(_height(step / 5), step / 5) for step in range(6)],
        "lines": {
            name: [(x, _height(getattr(point, name))) for x, point in zip(xs, points, strict=True)]
            for name in ("precision", "recall")
        },
    }
