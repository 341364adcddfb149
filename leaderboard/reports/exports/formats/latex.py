"""A booktabs table, to be used with the matching .bib."""

from leaderboard.models import Reference
from leaderboard.reports.exports.sheet import Sheet, marks
from leaderboard.reports.exports.tex import tex
from leaderboard.reports.rows import Cell, Row, metric_groups

# More rows than this do not fit on a page, and a float cannot break.
LONGEST_FLOAT = 40
TEXT_HEADINGS = ("Method", "Source")


def write(sheet: Sheet) -> str:
    slug, is_long = sheet.board.slug, len(sheet.rows) > LONGEST_FLOAT
    columns = "@{}" + "l" * len(TEXT_HEADINGS) + "r" * len(sheet.board.protocol.metrics) + "@{}"
    caption = (
        rf"\caption{{Results on {tex(sheet.board.title)}, as of {sheet.citation.day_in_words}"
        rf"~\cite{{{sheet.citation.key}}}. The best value is bold.}}\label{{tab:{slug}}}"
    )
    decimals = [max(cell.decimals for cell in column) for column in sheet.columns]
    body = [*(_row(sheet, row, decimals) for row in sheet.rows), r"\bottomrule"]
    size = r"\footnotesize\setlength{\tabcolsep}{3pt}"
    legend = [r"\par\smallskip\noindent", *map(tex, sheet.legend), r"\par"]
    if is_long:
        start = [rf"\begin{{longtable}}{{{columns}}}", caption + r"\\", *_head(sheet), r"\endfirsthead"]
        table = [*start, *_head(sheet), r"\endhead", *body, r"\end{longtable}"]
        lines = [r"\begingroup", size, *table, *legend, r"\endgroup"]
    else:
        table = [rf"\begin{{tabular}}{{{columns}}}", *_head(sheet), *body, r"\end{tabular}"]
        lines = [
            r"\begin{table}[tbp]",
            r"\centering",
            caption + r"\smallskip",
            size,
            *table,
            *legend,
            r"\end{table}",
        ]
    needs = rf"% Needs \usepackage{{booktabs{',longtable' * is_long}}} and the references in {slug}.bib."
    return "\n".join([f"% {sheet.citation.url}", needs, *lines, ""])


def _head(sheet: Sheet) -> list[str]:
    groups, rules, last = [], [], len(TEXT_HEADINGS)
    for group, metrics in metric_groups(sheet.board.protocol):
        title = _stacked(group, "c") if len(metrics) < 3 else tex(group)
        groups.append(rf"\multicolumn{{{len(metrics)}}}{{c}}{{{title}}}")
        rules.append(rf"\cmidrule(l){{{last + 1}-{last + len(metrics)}}}")
        last += len(metrics)
    headings = [_stacked(metric.heading) for metric in sheet.board.protocol.metrics]
    above = _line([""] * len(TEXT_HEADINGS) + groups)
    return [r"\toprule", above, " ".join(rules), _line([*TEXT_HEADINGS, *headings]), r"\midrule"]


def _stacked(heading: str, align: str = "r") -> str:
    top, _, bottom = heading.rpartition(" ")
    return rf"\shortstack[{align}]{{{tex(top)}\\{tex(bottom)}}}" if len(top) > 2 else tex(heading)


def _row(sheet: Sheet, row: Row, decimals: list[int]) -> str:
    method = tex(row.method) + (rf"\textsuperscript{{{tex(marks(row))}}}" if marks(row) else "")
    figures = [_figure(c, sheet.is_best(c), width) for c, width in zip(row.cells, decimals, strict=True)]
    return _line([method + _cite(row.refs), tex(sheet.origin(row)) + _cite(row.srcs), *figures])


def _figure(cell: Cell, is_best: bool, decimals: int) -> str:
    if cell.value is None:
        return "--"
    missing = decimals - cell.decimals
    return (
        (rf"\textbf{{{cell.text}}}" if is_best else cell.text)
        + (r"\rlap{\textsuperscript{\textdagger}}" if cell.derived else "")
        + (rf"\phantom{{{'0' * missing}}}" if missing else "")
    )


def _cite(references: list[Reference]) -> str:
    return rf"~\cite{{{','.join(reference.key for reference in references)}}}" if references else ""


def _line(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
