"""A booktabs table, to be used with the matching .bib."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import compress, count
from urllib.parse import parse_qsl, urlsplit

from leaderboard.models import Reference
from leaderboard.reports.exports import text_size
from leaderboard.reports.exports.citation import short_hash
from leaderboard.reports.exports.latex_plan import COLUMN_GAP, Plan
from leaderboard.reports.exports.legend import Footnote, legend
from leaderboard.reports.exports.sheet import Sheet
from leaderboard.reports.exports.tex import latin, tex
from leaderboard.reports.tables.rows import Cell

# LaTeX keeps only so many floats waiting for a page.
FLOATS_AT_ONCE = 10
LONGEST_WORD_IN_PROSE = 15.0
WRAP = r"""% \wrap{SHARE}{TEXT} breaks a text that is wider than its share of the room beside the figures.
\def\wrap#1#2{\sbox0{#2}\ifdim\wd0>#1\room\parbox[t]{#1\room}{\raggedright\def~{ }#2\strut}\else\box0\fi}"""
# With natbib's author and year, a plain citation would run on from the method's name.
IN_PARENTHESES = r"\ifdefined\citep\let\cite\citep\fi"
SHRINK = r"""\providecommand\resizebox[3]{#3}
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"""


def write(sheet: Sheet) -> str:
    plan = Plan(sheet)
    packages = "booktabs,graphicx" if plan.needs_scaling else "booktabs"
    lines = [
        f"% {sheet.citation.url}",
        rf"% Needs \usepackage{{{packages}}} and the references in {sheet.name}.bib.",
    ]
    head, body = _head(plan), _rows(plan)
    for number, rows in enumerate(plan.floats(), 1):
        tabular = head + body[rows.start : rows.stop]
        lines += _float(plan, rows, tabular) + [r"\clearpage"] * (number % FLOATS_AT_ONCE == 0)
    return "\n".join([*lines, ""])


def _float(plan: Plan, rows: range, tabular: list[str]) -> list[str]:
    sheet, environment = plan.sheet, "table" if plan.fits_a_column else "table*"
    columns = "l" * len(plan.wraps) + "r" * len(plan.decimals)
    rest, least = rf"\linewidth-{plan.fixed_width:.1f}em", f"{plan.least_room:.1f}em"
    room = rf"\ifdim\dimexpr{rest}<{least} {least}\else{rest}\fi" if plan.needs_scaling else rest
    notes = {letter: note for number in rows for letter, note in plan.footnotes[number].items()}
    sentences = legend(sheet, sheet.lines[rows.start : rows.stop])
    return [
        rf"\begin{{{environment}}}[tp]",
        r"\centering" + IN_PARENTHESES,
        _caption(sheet) if rows.start == 0 else r"\addtocounter{table}{-1}\caption[]{Continued.}",
        rf"\smallskip\footnotesize\setlength{{\tabcolsep}}{{{COLUMN_GAP / 2}em}}",
        rf"\def\room{{\dimexpr{room}\relax}}",
        WRAP,
        *([SHRINK] if plan.needs_scaling else []),
        rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}",
        *tabular,
        r"\bottomrule",
        r"\end{tabular}" + "}" * plan.needs_scaling,
        r"\par\smallskip\raggedright",
        *(_footnote(letter, notes[letter]) for letter in sorted(notes, key=lambda it: (len(it), it))),
        *map(_breakable, sentences),
        rf"\end{{{environment}}}",
    ]


def _caption(sheet: Sheet) -> str:
    citation = sheet.citation
    return (
        rf"\caption{{{_breakable(sheet.title)}, as of {citation.day_in_words}~\cite{{{citation.key}}}. "
        rf"The best value is bold.}}\label{{{_label(sheet)}}}"
    )


def _label(sheet: Sheet) -> str:
    """Two views of a board may stand in one paper, but a later export of one must keep its label."""
    parameters = parse_qsl(urlsplit(sheet.citation.url).query)
    view = [*(it for it in parameters if it[0] not in ("as_of", "board", "entry")), *sheet.options.columns]
    return f"tab:{sheet.name}-{short_hash(repr(view))}" if view else f"tab:{sheet.name}"


def _head(plan: Plan) -> list[str]:
    titles, rules, last = [], [], len(plan.wraps)
    for title, headings, _ in plan.groups:
        titles.append(rf"\multicolumn{{{len(headings)}}}{{c}}{{{_stacked(title, 'c')}}}")
        if title:
            rules.append(rf"\cmidrule(l){{{last + 1}-{last + len(headings)}}}")
        last += len(headings)
    texts = zip(plan.sheet.text_columns, plan.least_widths[1:], strict=True)
    names = ["Method", *(_stacked(text_size.wrap(column.heading, room), "l") for column, room in texts)]
    figures = [_stacked(lines, "r") for _, headings, _ in plan.groups for lines in headings]
    above = _line([""] * len(names) + titles)
    return [r"\toprule", above, " ".join(rules), _line(names + figures), r"\midrule"]


def _stacked(lines: list[str], align: str) -> str:
    text = r"\\".join(map(tex, lines))
    return rf"\begin{{tabular}}[b]{{@{{}}{align}@{{}}}}{text}\end{{tabular}}" if len(lines) > 1 else text


def _rows(plan: Plan) -> list[str]:
    """Made a column at a time, which has the same room and decimals all the way down."""
    sheet, columns = plan.sheet, []
    texts = [[line.row.method for line in sheet.lines], *(column.values for column in sheet.text_columns)]
    for values, least in zip(texts, plan.least_widths, strict=True):
        columns.append([_breakable(text, least) for text in values])
    columns[0] = [
        name + _superscript(marks) + _cite(line.row.refs)
        for name, marks, line in zip(columns[0], plan.marks, sheet.lines, strict=True)
    ]
    for place in compress(count(), plan.wraps):
        wrap = rf"\wrap{{{plan.least_widths[place] / plan.least_room:.3f}}}"
        columns[place] = [text and f"{wrap}{{{text}}}" for text in columns[place]]
    for cells, decimals in zip(sheet.figure_columns, plan.decimals, strict=True):
        columns.append([_figure(cell, decimals) for cell in cells])
    return list(map(_line, zip(*columns, strict=True)))


@lru_cache(maxsize=4096)
def _breakable(text: str, room: float = LONGEST_WORD_IN_PROSE) -> str:
    """Escaped, with places to break, as a last resort, inside any word that is wider than the room."""
    words = latin(text).split()
    return " ".join([r"\penalty1000{}".join(map(tex, text_size.pieces(word, room))) for word in words])


def _figure(cell: Cell, decimals: int) -> str:
    if cell.value is None:
        return "--"
    text = rf"\textbf{{{cell.text}}}" if cell.best else cell.text
    if cell.derived:
        text += r"\rlap{$^\dagger$}"
    if (own := cell.decimals) < decimals:
        text += rf"\phantom{{{'.' * (own == 0)}{'0' * (decimals - own)}}}"
    return text


def _footnote(letter: str, note: Footnote) -> str:
    return _superscript(letter) + _breakable(note.text) + (f"{_cite(note.papers)}." if note.papers else "")


def _superscript(marks: str) -> str:
    return rf"\textsuperscript{{{tex(marks)}}}" if marks else ""


def _cite(papers: Sequence[Reference]) -> str:
    return rf"~\cite{{{','.join(paper.key for paper in papers)}}}" if papers else ""


def _line(cells: Sequence[str]) -> str:
    return " & ".join(cells) + r" \\"
