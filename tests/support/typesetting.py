"""Exported LaTeX and BibTeX, compiled for real."""

import subprocess

from .needs import program

DOCUMENT = r"""\documentclass{article}
\usepackage{%s}
\begin{document}
\input{table}
\bibliographystyle{%s}
\bibliography{table}
\end{document}
"""


def run(folder, *command):
    done = subprocess.run([program(command[0]), *command[1:]], cwd=folder, capture_output=True, timeout=120)
    output = done.stdout.decode(errors="replace")
    assert done.returncode == 0, output[-2000:]
    return output


def typeset(folder, table, bibliography, packages="booktabs", style="plain"):
    """The text of the PDF. Any error, unresolved citation or missing letter fails the test."""
    (folder / "table.tex").write_text(table, encoding="utf-8")
    (folder / "table.bib").write_text(bibliography, encoding="utf-8")
    (folder / "paper.tex").write_text(DOCUMENT % (packages, style))
    pdflatex = ("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper")
    for command in (pdflatex, ("bibtex", "paper"), pdflatex, pdflatex):
        run(folder, *command)
    log = (folder / "paper.log").read_text(errors="replace")
    assert "undefined" not in log and "Missing character" not in log, log[-2000:]
    return run(folder, "pdftotext", "-layout", "paper.pdf", "-")
