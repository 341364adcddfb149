"""Exported LaTeX and BibTeX, compiled for real."""

import re
import subprocess

from .needs import program

DOCUMENT = r"""\documentclass[%s]{article}
\usepackage{%s}
\begin{document}
Text.
\input{table}
\clearpage
\bibliographystyle{%s}
\bibliography{table}
\end{document}
"""
TROUBLE = re.compile(r".*(?:undefined|Missing character|Overfull|Float too large|multiply defined).*")


def run(folder, *command):
    done = subprocess.run([program(command[0]), *command[1:]], cwd=folder, capture_output=True, timeout=120)
    output = done.stdout.decode(errors="replace")
    assert done.returncode == 0, output[-2000:]
    return output


def needed_packages(table):
    """What an export's own comment asks for."""
    return re.search(r"^% Needs \\usepackage\{(.*?)\}", table, re.MULTILINE)[1]


def typeset(folder, table, bibliography, packages="booktabs", style="plain", options=""):
    """The text of the PDF. An error, an unresolved citation, a missing letter or an overfull box fails."""
    (folder / "table.tex").write_text(table, encoding="utf-8")
    (folder / "table.bib").write_text(bibliography, encoding="utf-8")
    (folder / "paper.tex").write_text(DOCUMENT % (options, packages, style))
    pdflatex = ("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper")
    for command in (pdflatex, ("bibtex", "paper"), pdflatex, pdflatex):
        run(folder, *command)
    assert not (trouble := TROUBLE.findall((folder / "paper.log").read_text(errors="replace"))), trouble[:5]
    return run(folder, "pdftotext", "-layout", "paper.pdf", "-")


def printed_letters(folder):
    """The PDF's text in the order of writing, without spaces, for finding what may be broken over lines."""
    return "".join(run(folder, "pdftotext", "-raw", "paper.pdf", "-").split())
