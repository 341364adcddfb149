"""A pipe table, as GitHub renders it."""

import re
from functools import lru_cache

from leaderboard.core.disclosure import PART_NAMES, part_explained
from leaderboard.models import Entry
from leaderboard.reports.exports.legend import DERIVED, legend, symbols
from leaderboard.reports.exports.sheet import Line, Sheet
from leaderboard.reports.tables.rows import Cell
from leaderboard.reports.tables.selection import is_listed

# Markup, what GitHub would turn into a link, a mention, an emoji or a formula, and what starts a list.
MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#!@:]|(?<=www)\.|^[-+=]|(?<=\d)[.)](?=\s|$)")
ORIGINS: dict[str, str] = {
    Entry.Origin.REPORTED: "Reported figures are as their source printed them.",
    Entry.Origin.SCORED: "Scored figures were computed by AnnoBoard.",
}


@lru_cache(maxsize=4096)
def _text(text: str) -> str:
    return MARKUP.sub(r"\\\g<0>", " ".join(text.split()))


def write(sheet: Sheet) -> str:
    numbers = {paper.key: number for number, paper in enumerate(sheet.references, 1)}
    texts = ["Method", "Origin", "Ref.", "Src.", *(column.heading for column in sheet.text_columns)]
    figures = [
        f"{it.title * sheet.is_across} {metric.name}"
        for it, metrics in sheet.board_metrics
        for metric in metrics
    ]
    lines = [
        f"{_text(sheet.title)}, as of {sheet.citation.day_in_words}: <{sheet.citation.url}>",
        "",
        _line(list(map(_text, texts + figures))),
        _line(["---"] * len(texts) + ["--:"] * len(figures)),
    ]
    for line in sheet.lines:
        cited = [
            ", ".join(str(numbers[it.key]) for it in papers) or "–"
            for papers in (line.row.refs, line.sources)
        ]
        start = [_text(line.row.method) + symbols(line), _text(_origin(line)), *cited]
        lines.append(_line([*start, *map(_text, line.texts), *map(_figure, line.cells)]))
    lines += ["", "The best value is bold.", *map(_text, _sentences(sheet)), ""]
    for number, paper in enumerate(sheet.references, 1):
        parts = filter(None, [", ".join(paper.names), paper.title, paper.source])
        lines.append(f"{number}. " + _text(". ".join(parts) + "."))
    return "\n".join(lines) + "\n"


def _origin(line: Line) -> str:
    words = [line.row.origin]
    for board, row in line.results:
        words += [row.edition * board.shows_editions, PART_NAMES.get(row.part, "")]
    return ", ".join(dict.fromkeys(filter(None, [*words, "" if is_listed(line.row) else "unlisted"])))


def _sentences(sheet: Sheet) -> list[str]:
    origins, parts = {row.origin for row in sheet.rows}, {row.part for row in sheet.rows}
    return [
        *(sentence for origin, sentence in ORIGINS.items() if origin in origins),
        *(part_explained(part) for part in PART_NAMES if part in parts),
        *legend(sheet, sheet.lines),
        *dict.fromkeys(f"{row.method}: {row.note}" for row in sheet.rows if row.note),
    ]


def _figure(cell: Cell) -> str:
    return (f"**{cell.text}**" if cell.best else cell.text) + DERIVED * cell.derived


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
