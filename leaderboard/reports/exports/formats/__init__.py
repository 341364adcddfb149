"""The export formats. To add one, write a module with a `write(sheet)` and name it here."""

from collections.abc import Callable
from dataclasses import dataclass

from leaderboard.reports.exports.sheet import Sheet

from . import bibtex, csv, json, latex, markdown, papers_with_code


@dataclass(frozen=True)
class Format:
    label: str
    content_type: str
    write: Callable[[Sheet], str]


FORMATS = {
    "tex": Format("LaTeX", "application/x-tex; charset=utf-8", latex.write),
    "bib": Format("BibTeX", "application/x-bibtex; charset=utf-8", bibtex.write),
    "csv": Format("CSV", "text/csv; charset=utf-8", csv.write),
    "md": Format("Markdown", "text/markdown; charset=utf-8", markdown.write),
    "json": Format("JSON", "application/json", json.write),
    "pwc.json": Format("Papers with Code", "application/json", papers_with_code.write),
}
