"""A chart as SVG or PDF. Importing this module loads Matplotlib."""

import io
import threading
from functools import lru_cache
from xml.etree import ElementTree

from matplotlib import style

from leaderboard.core.errors import Refusal

from .data import Chart, Point
from .figures import THEMES, draw

SVG = "http://www.w3.org/2000/svg"
ElementTree.register_namespace("", SVG)
ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")
# Publishers refuse Type 3 fonts, which are Matplotlib's default.
STYLE = ["default", {"pdf.fonttype": 42, "svg.hashsalt": "annoboard"}]
# Matplotlib's settings and fonts are shared by all threads.
_one_at_a_time = threading.Lock()
LONGEST_WAIT = 10


# Any change to any table outdates the page cache, but seldom moves this chart's points.
@lru_cache(maxsize=64)
def chart_file(chart: Chart, points: tuple[Point, ...], theme: str, extension: str) -> bytes:
    """Raises a refusal if the queue is too long, so that a flood of requests cannot pile up threads."""
    if not _one_at_a_time.acquire(timeout=LONGEST_WAIT):
        raise Refusal(
            "Many charts are being drawn. Try again shortly.", "busy", 503, retry_after=LONGEST_WAIT
        )
    try:
        return _drawn(chart, points, theme, extension)
    finally:
        _one_at_a_time.release()


# Those who queued for the same chart find it here.
@lru_cache(maxsize=8)
def _drawn(chart: Chart, points: tuple[Point, ...], theme: str, extension: str) -> bytes:
    file = io.BytesIO()
    undated = {"Date": None} if extension == "svg" else {"CreationDate": None}
    with style.context(STYLE):  # type: ignore[arg-type]
        figure = draw(chart, points, THEMES[theme])
        figure.savefig(file, format=extension, transparent=True, metadata={"Title": chart.title, **undated})
    return _without_styles(file.getvalue()) if extension == "svg" else file.getvalue()


def _without_styles(svg: bytes) -> bytes:
    """The content security policy would drop inline styles; the same properties work as attributes."""
    root = ElementTree.fromstring(svg)
    for parent in list(root.iter()):
        for child in parent.findall(f"{{{SVG}}}style"):
            parent.remove(child)
        for declaration in filter(None, parent.attrib.pop("style", "").split(";")):
            name, value = declaration.split(":", 1)
            parent.set(name.strip(), value.strip())
    return ElementTree.tostring(root, "utf-8")
