"""A chart as SVG or PDF. Importing this module loads Matplotlib."""

import io
from xml.etree import ElementTree

from matplotlib import style

from .data import Chart, Point
from .figures import THEMES, draw

SVG = "http://www.w3.org/2000/svg"
ElementTree.register_namespace("", SVG)
ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")
# Publishers refuse Type 3 fonts, which are Matplotlib's default.
STYLE = ["default", {"pdf.fonttype": 42, "svg.hashsalt": "annoboard"}]


def chart_file(chart: Chart, points: tuple[Point, ...], theme: str, extension: str) -> bytes:
    """Matplotlib's settings and fonts are shared by all threads, so only one at a time may call this."""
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
