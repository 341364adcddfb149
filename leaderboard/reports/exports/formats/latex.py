"""A booktabs table, to be used with the matching .bib."""

from collections.abc import Sequence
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
    for number, rows in enumerate(plan.floats(), 1):
        lines += _float(plan, rows) + [r"\clearpage"] * (number % FLOATS_AT_ONCE == 0)
    return "\n".join([*lines, ""])


def _float(plan: Plan, rows: range) -> list[str]:
    sheet, environment = plan.sheet, "table" if plan.fits_a_column else "table*"
    columns = "l" * len(plan.wraps) + "r" * len(plan.decimals)
    table = [rf"\begin{{tabular}}{{@{{}}{columns}@{{}}}}", *_head(plan), *(_row(plan, it) for it in rows)]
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
        *table,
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


def _row(plan: Plan, number: int) -> str:
    line = plan.sheet.lines[number]
    texts = list(map(_breakable, [line.row.method, *line.texts], plan.least_widths))
    texts[0] += _superscript(plan.marks[number]) + _cite(line.row.refs)
    cells = [
        rf"\wrap{{{least / plan.least_room:.3f}}}{{{text}}}" if wraps and text else text
        for text, least, wraps in zip(texts, plan.least_widths, plan.wraps, strict=True)
    ]
    return _line([*cells, *map(_figure, line.cells, plan.decimals)])


def _breakable(text: str, room: float = LONGEST_WORD_IN_PROSE) -> str:
    """Escaped, with places to break, as a last resort, inside any word that is wider than the room."""
    words = (text_size.pieces(word, room) for word in latin(text).split())
    return " ".join(r"\penalty1000{}".join(map(tex, pieces)) for pieces in words)


def _figure(cell: Cell, decimals: int) -> str:
    if cell.value is None:
        return "--"
    missing = "." * (decimals > cell.decimals == 0) + "0" * (decimals - cell.decimals)
    return (
        (rf"\textbf{{{cell.text}}}" if cell.best else cell.text)
        + (r"\rlap{$^\dagger$}" if cell.derived else "")
        + (rf"\phantom{{{missing}}}" if missing else "")
    )


def _footnote(letter: str, note: Footnote) -> str:
    return _superscript(letter) + _breakable(note.text) + (f"{_cite(note.papers)}." if note.papers else "")


def _superscript(marks: str) -> str:
    return rf"\textsuperscript{{{tex(marks)}}}" if marks else ""


def _cite(papers: Sequence[Reference]) -> str:
    return rf"~\cite{{{','.join(paper.key for paper in papers)}}}" if papers else ""


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
