"""Everything that the LaTeX table cites, the table itself included."""

from leaderboard.reports.exports.bib_entries import reference_bibtex
from leaderboard.reports.exports.sheet import Sheet


def write(sheet: Sheet) -> str:
    return "\n".join([sheet.citation.bibtex, *map(reference_bibtex, sheet.references)])
