"""The marks and sentences that explain a sheet to people."""

from collections.abc import Sequence
from itertools import count, product
from string import ascii_lowercase
from typing import NamedTuple

from leaderboard.core.disclosure import PART_NAMES
from leaderboard.models import Entry, Reference
from leaderboard.reports.tables.columns import derivation
from leaderboard.reports.tables.rows import Row
from leaderboard.reports.tables.selection import is_listed

from .sheet import BoardRows, Line, Sheet

SHORT, OUTSIDE_DATA, DERIVED = "‡", "§", "†"


def symbols(line: Line) -> str:
    rows = line.rows
    return SHORT * any(row.short for row in rows) + OUTSIDE_DATA * any(row.outside_data for row in rows)


def legend(sheet: Sheet, lines: Sequence[Line]) -> list[str]:
    """What holds for the boards, and what the symbols in these lines mean."""
    rows = [row for line in lines for row in line.rows]
    derived = derivation(sheet.protocol, lines)
    used = {
        "The benchmark is synthetic.": any(it.board.synthetic for it in sheet.boards),
        f"{DERIVED} Derived from the reported {derived}.": derived,
        f"{SHORT} Withholds predictions for some images, so is not ranked.": any(row.short for row in rows),
        f"{OUTSIDE_DATA} Uses outside training data.": any(row.outside_data for row in rows),
    }
    has_reported = any(row.origin == Entry.Origin.REPORTED for row in rows)
    caveats = dict.fromkeys(it.board.caveat for it in sheet.boards if it.board.caveat and has_reported)
    return [*(sentence for sentence, applies in used.items() if applies), *sheet.remarks, *caveats]


class Footnote(NamedTuple):
    text: str
    papers: tuple[Reference, ...] = ()
    """Cited after the text."""


def _footnotes(sheet: Sheet, line: Line) -> list[Footnote]:
    """Where a line's figures come from, unless from the method's own paper, and the curators' notes."""
    others = tuple(paper for paper in line.sources if paper not in line.row.refs)
    notes = [Footnote("As reported in", others)] if others else []
    for board, row in line.results:
        if row.origin == Entry.Origin.SCORED and (scoring := _how_scored(board, row)):
            notes.append(Footnote(scoring))
        if row.note:
            notes.append(Footnote(f"{board.title}: {row.note}" if sheet.is_across else row.note))
    return notes


def _how_scored(board: BoardRows, row: Row) -> str:
    """An author's own rows are free of the site's words, unless they cover only part of the test set."""
    part = f"the {PART_NAMES[row.part]}" if row.part in PART_NAMES else ""
    if not is_listed(row):
        return f"On {part} of {board.title}." if part else ""
    where = [part] * bool(part) + [f"edition {row.edition}"] * board.shows_editions
    return f"As scored by AnnoBoard{' on ' + ' of '.join([*where, board.title]) if where else ''}."


def lettered_footnotes(sheet: Sheet) -> list[dict[str, Footnote]]:
    """Each line's footnotes by their letter. Lines with the same footnote share its letter."""
    unused = ("".join(it) for length in count(1) for it in product(ascii_lowercase, repeat=length))
    notes = [_footnotes(sheet, line) for line in sheet.lines]
    letters = dict(zip(dict.fromkeys(note for own in notes for note in own), unused, strict=False))
    return [{letters[note]: note for note in own} for own in notes]
