"""A chart as a Matplotlib figure, sized so that its text is legible at a phone's width."""

from dataclasses import dataclass

import numpy as np
from anyascii import anyascii
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, MaxNLocator

from scoring.protocols import f1_score

from .data import OWN, YEAR, Chart, Point
from .labels import place_labels

INCHES = (4.6, 4.2)
LABEL_SIZE = 8.5
LONGEST_LABEL = 24
CROWD = 300
ORIGINS = {"reported": ("reported", "o"), "scored": ("scored here", "D"), OWN: ("ours", "s")}


@dataclass(frozen=True)
class Theme:
    ink: str
    quiet: str
    faint: str
    # Blue, orange and green from Okabe and Ito's palette; the shapes differ too.
    origins: dict[str, str]


THEMES = {
    "light": Theme(
        "#1e2227", "#5b626c", "#c9c6be", {"reported": "#0072b2", "scored": "#d55e00", OWN: "#009e73"}
    ),
    "dark": Theme(
        "#e5e3de", "#a4aab3", "#474e58", {"reported": "#56b4e9", "scored": "#e69f00", OWN: "#2fd1a4"}
    ),
}


def draw(chart: Chart, points: tuple[Point, ...], theme: Theme) -> Figure:
    # At 72 dots an inch, display coordinates are points.
    figure = Figure(INCHES, dpi=72)
    axes = figure.add_axes((0.14, 0.115, 0.775, 0.8))
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[:].set_color(theme.quiet)
    axes.tick_params(colors=theme.quiet, labelsize=9)
    axes.set_xlabel(chart.x_title, color=theme.ink)
    axes.set_ylabel(chart.y_title, color=theme.ink)
    if not points:
        axes.set(xticks=[], yticks=[])
        axes.text(0.5, 0.5, "No entries to show", ha="center", color=theme.quiet)
        return figure
    xy = np.array([(point.x, point.y) for point in points], dtype=float)
    for origin, (label, shape) in ORIGINS.items():
        if len(own := xy[[point.origin == origin for point in points]]):
            size, colour = 5 if len(own) < CROWD else 2.5, theme.origins[origin]
            axes.plot(*own.T, shape, label=label, color=colour, ms=size, mew=0, clip_on=False, zorder=3)
    axes.set_ylim(_share_range(xy[:, 1]))
    axes.yaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    if chart.scale != 1:
        axes.yaxis.set_major_formatter(_scaled(chart))
    if chart.x == YEAR:
        _year_axis(axes, xy[:, 0])
        _record_line(axes, xy[[point.origin != OWN for point in points]], theme)
    else:
        _f1_contours(axes, xy, chart, theme)
    axes.legend(
        loc="lower left",
        bbox_to_anchor=(-0.03, 1),
        ncols=4,
        frameon=False,
        fontsize=9,
        labelcolor=theme.ink,
        handlelength=1.2,
        handletextpad=0.4,
        columnspacing=1,
    )
    _label(axes, xy, [point.label for point in points if point.label], theme)
    return figure


def _scaled(chart: Chart) -> FuncFormatter:
    return FuncFormatter(lambda share, _: f"{share * chart.scale:g}")


def _share_range(values: np.ndarray) -> tuple[float, float]:
    margin = max(0.13 * float(np.ptp(values)), 0.02)
    low = max(0, values.min() - margin)
    # Enough room above a perfect score for its marker, and too little for a tick.
    return low, min(1 + 0.04 * (1 - low), values.max() + margin)


def _year_axis(axes: Axes, years: np.ndarray) -> None:
    margin = max(1.2, 0.08 * float(np.ptp(years)))
    axes.set_xlim(years.min() - margin, years.max() + margin)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter("{x:.0f}")


def _record_line(axes: Axes, xy: np.ndarray, theme: Theme) -> None:
    if len(xy):
        years, values = xy[xy[:, 0].argsort()].T
        axes.step(years, np.maximum.accumulate(values), where="post", color=theme.faint, label="best so far")


def _f1_contours(axes: Axes, xy: np.ndarray, chart: Chart, theme: Theme) -> None:
    (left, right), (bottom, top) = axes.set_xlim(_share_range(xy[:, 0])), axes.get_ylim()
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    if chart.scale != 1:
        axes.xaxis.set_major_formatter(_scaled(chart))
    lowest, highest = f1_score(left, bottom), min(1, f1_score(right, top))
    levels = np.asarray(MaxNLocator(7, steps=[1, 2, 5, 10]).tick_values(lowest, highest))
    free_from = bottom
    for number, f1 in enumerate(levels[(levels > lowest + 1e-9) & (levels < highest)]):
        # From where the curve enters at the top; then P = F1·R / (2R − F1).
        recall = np.geomspace(f1 * top / (2 * top - f1), right, 60)
        precision = f1 * recall / (2 * recall - f1)
        axes.plot(recall, precision, color=theme.faint, linewidth=0.7, label=None if number else "equal F1")
        if precision[-1] >= free_from:
            end, text = (right, precision[-1]), f"{f1 * chart.scale:g}"
            axes.annotate(
                text, end, (3, 0), textcoords="offset points", va="center", size=8, color=theme.quiet
            ).set_annotation_clip(False)
            free_from = precision[-1] + 0.04 * (top - bottom)


def _drawable(name: str, font: FontProperties) -> str:
    """Shortened, and spelt out in Latin letters where the font has no glyph."""
    glyphs = get_font(findfont(font))
    text = "".join(c if glyphs.get_char_index(ord(c)) else anyascii(c) for c in " ".join(name.split()))
    text = "".join(filter(str.isprintable, text))
    return text if len(text) <= LONGEST_LABEL else text[: LONGEST_LABEL - 1].rstrip() + "…"


def _label(axes: Axes, xy: np.ndarray, names: list[str], theme: Theme) -> None:
    font = FontProperties(size=LABEL_SIZE)
    texts = [_drawable(name, font) or "?" for name in names]
    extents = np.array([text_to_path.get_text_width_height_descent(text, font, False)[:2] for text in texts])
    sizes = np.maximum(extents, [0, LABEL_SIZE * 1.05])
    to_data = axes.transData.inverted().transform
    steps = [line.get_path().vertices for line in axes.lines if line.get_drawstyle() != "default"]
    to_points = axes.transData.transform
    stair = to_points(steps[0]) if steps else np.empty((0, 2))
    places = place_labels(to_points(xy), sizes, axes.bbox.get_points(), stair)
    for text, place in zip(texts, places, strict=True):
        if place:
            x, y = to_data(place.centre)
            axes.text(x, y, text, font=font, ha="center", va="center", color=theme.ink, parse_math=False)
        if place and place.leader is not None:
            axes.plot(*to_data(place.leader).T, color=theme.quiet, linewidth=0.5)
