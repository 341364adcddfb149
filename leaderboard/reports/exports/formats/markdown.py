"""A pipe table, as GitHub renders it."""

import re

from leaderboard.reports.exports.sheet import Sheet, marks
from leaderboard.reports.rows import Cell

# Markup, what GitHub would turn into a link, a mention, an emoji or a formula, and what starts a list.
MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#!@:]|(?<=www)\.|^[-+=]|(?<=\d)[.)](?=\s|$)")


def _text(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def write(sheet: Sheet) -> str:
    metrics, references = sheet.board.protocol.metrics, sheet.references
    numbers = {reference.key: number for number, reference in enumerate(references, 1)}
    lines = [
        f"Results on {_text(sheet.board.title)}, as of {sheet.citation.day_in_words}: <{sheet.citation.url}>",
        "",
        _line(["Method", "Origin", "Ref.", "Src.", *(_text(metric.heading) for metric in metrics)]),
        _line(["---"] * 4 + ["--:"] * len(metrics)),
    ]
    for row in sheet.rows:
        cited = [", ".join(str(numbers[it.key]) for it in papers) or "–" for papers in (row.refs, row.srcs)]
        figures = [_figure(cell, sheet.is_best(cell)) for cell in row.cells]
        lines.append(_line([_text(row.method) + marks(row), _text(sheet.origin(row)), *cited, *figures]))
    lines += ["", "The best value is bold.", *map(_text, sheet.legend), ""]
    for number, paper in enumerate(references, 1):
        lines.append(f"{number}. " + _text(f"{', '.join(paper.names)}. {paper.title}. {paper.source}."))
    return "\n".join(lines) + "\n"


def _figure(cell: Cell, is_best: bool) -> str:
    return (f"**{cell.text}**" if is_best else cell.text) + "†" * cell.derived


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
