"""Everything that the LaTeX table cites, the table itself included."""

from ..bib_entries import reference_bibtex
from ..sheet import Sheet


def write(sheet: Sheet) -> str:
    return "\n".join([sheet.citation.bibtex, *map(reference_bibtex, sheet.references)])
