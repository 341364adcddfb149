"""Everything that the LaTeX table cites, the table itself included."""

from leaderboard.reports.exports.bib_entries import reference_bibtex
from leaderboard.reports.exports.sheet import Sheet

# A stand-in for the url package: it reads % and # (37 and 35) as text, and allows a break after any letter.
PREAMBLE = r"""@preamble{"\ifdefined\url\else
  \def\url{\begingroup\catcode37=12 \catcode35=12 \urltext}
  \def\urltext#1{\ttfamily\expandafter\urlletters\detokenize{#1}\relax\endgroup}
  \def\urlletters#1{\ifx#1\relax\else#1\allowbreak\expandafter\urlletters\fi}
  \def\doi{doi: \url}\fi "}
"""


def write(sheet: Sheet) -> str:
    return "\n".join([PREAMBLE, sheet.citation.bibtex, *map(reference_bibtex, sheet.references)])
