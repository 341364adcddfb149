"""Importing reported rows from a CSV file."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from difflib import get_close_matches

from django.core.exceptions import ValidationError

from leaderboard.core.audit import recording
from leaderboard.models import Board, Entry, Reference, User
from leaderboard.models.entries import SETUP
from leaderboard.services.lifecycle import Transition, apply
from scoring.protocols import PROTOCOLS
from scoring.reading.containers.lines import open_text

from .duplicates import KnownResults
from .figures import MISSING, figures_in_words, read_figures
from .references import known_keys, resolve_keys

State = Entry.State
REQUIRED = ("board", "method", "src")
TEXT = ("method", "ref", "src", *SETUP, "note", "description", "code_url")
METRICS = [metric for protocol in PROTOCOLS.values() for metric in protocol.metrics]
COLUMNS = ("board", *TEXT, *dict.fromkeys(metric.key for metric in METRICS))
# Of metrics that share a heading, as CP and top-3 CP do, the heading alone means the first.
HEADINGS = {
    text.lower(): metric.key for metric in reversed(METRICS) for text in (metric.heading, metric.name)
}
MOST_ROWS = 2000
MOST_PROBLEMS = 100
MOST_BYTES = 2**20
CONTROL_CHARACTER = re.compile(r"[\x01-\x08\x0e-\x1f\x7f]")

Line = tuple[int, list[str]]


def read_reported(content: bytes) -> list[tuple[int, Entry]]:
    """Unsaved entries with their line numbers. Raises every problem at once."""
    header, lines = _read_table(content)
    columns = _columns(header)
    if not 0 < len(lines) <= MOST_ROWS:
        raise ValidationError(
            f"The file has {len(lines):,} rows below its header; it needs 1 to {MOST_ROWS:,}."
        )
    boards = {board.slug: board for board in Board.objects.with_editions()}
    keys = known_keys()
    entries, problems = [], []
    for number, cells in lines:
        try:
            entries.append((number, _entry(_named(columns, cells), boards, keys)))
        except ValidationError as error:
            problems += [f"Line {number}: {message}" for message in error.messages]
        if len(problems) >= MOST_PROBLEMS:
            problems.append(f"The lines after {number} were not checked.")
            break
    if problems:
        raise ValidationError(problems)
    return entries


def _columns(header: list[str]) -> list[str]:
    columns = [HEADINGS.get(name.lower(), "_".join(name.lower().rstrip(".").split())) for name in header]
    problems = [f"The column “{name}” is missing." for name in REQUIRED if name not in columns]
    for name in filter(None, dict.fromkeys(columns)):
        if columns.count(name) > 1:
            problems.append(f"The column “{name}” stands twice.")
        elif name not in COLUMNS:
            near = get_close_matches(name, COLUMNS, 1)
            hint = f"Is it “{near[0]}”?" if near else f"The columns are {', '.join(COLUMNS)}."
            problems.append(f"The column “{name}” is unknown. {hint}")
    if problems:
        raise ValidationError(problems[:MOST_PROBLEMS])
    return columns


def _named(columns: list[str], cells: list[str]) -> dict[str, str]:
    if len(cells) > len(columns):
        raise ValidationError(
            "It has more cells than the header. Put quotes around a cell that holds a comma."
        )
    # A first column with no heading is pandas' row number.
    if any(cell and not name for name, cell in zip(columns[1:], cells[1:], strict=False)):
        raise ValidationError("It has a value in a column with no heading.")
    return dict(zip(columns, cells, strict=False))


def reported_entry(board: Board, row: Mapping[str, str]) -> Entry:
    """An unsaved entry with a row's text, and no figures yet."""
    text = {name: row.get(name, "") for name in TEXT}
    text |= {name: " ".join(text[name].split()) for name in ("method", *SETUP)}
    # pandas writes 448.0 in a column with gaps, and the table's filter goes by the spelling.
    text["input_size"] = text["input_size"].removesuffix(".0")
    return Entry(board=board, origin=Entry.Origin.REPORTED, **text)


def _entry(row: dict[str, str], boards: Mapping[str, Board], keys: Mapping[str, Reference]) -> Entry:
    slug = row.get("board", "")
    if not (board := boards.get(slug) or boards.get(slug.lower())):
        raise ValidationError(f"There is no board “{slug}”. Use one of {', '.join(boards)}.")
    entry = reported_entry(board, row)
    foreign = {metric.key for metric in METRICS} - {metric.key for metric in board.protocol.metrics}
    problems = [
        f"{board} has no {key}." for key in sorted(foreign) if row.get(key, "").lower() not in MISSING
    ]
    if not entry.src:
        problems.append("src: Give the key of the paper that reports the figures.")
    for name in ("ref", "src"):
        try:
            setattr(entry, name, resolve_keys(getattr(entry, name), keys))
        except ValidationError as error:
            problems += _spelled(error, name)
    try:
        entry.printed = read_figures(board, row)
    except ValidationError as error:
        problems += _spelled(error)
    try:
        entry.clean_fields(exclude=[field.name for field in Entry._meta.fields if field.name not in TEXT])
    except ValidationError as error:
        problems += _spelled(error)
    if problems:
        raise ValidationError(problems)
    return entry


def _spelled(error: ValidationError, column: str = "") -> list[str]:
    by_column = error.message_dict if hasattr(error, "error_dict") else {column: error.messages}
    return [f"{name}: {text}" if name else text for name, texts in by_column.items() for text in texts]


def _lines(content: bytes) -> list[str]:
    if len(content) > MOST_BYTES:
        raise ValidationError("The file is larger than 1 MB. Import it in parts.")
    text = open_text(io.BytesIO(content)).read()
    if "\ufffd" in text or "\0" in text:
        raise ValidationError("This is not UTF-8 text. In Excel, choose Save As and “CSV UTF-8”.")
    if control := CONTROL_CHARACTER.search(text):
        line = text.count("\n", 0, control.start()) + 1
        raise ValidationError(f"Line {line} holds a control character, such as a terminal's colour code.")
    return io.StringIO(text).readlines()


def _rows(lines: list[str], start: int, delimiter: str) -> Iterator[Line]:
    # Strict, or an open quote would swallow the rows below it.
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                yield start + reader.line_num, cells
    except csv.Error as error:
        raise ValidationError(
            f"Line {start + reader.line_num} is not CSV: {error}. Check the quotes."
        ) from error


def _read_table(content: bytes) -> tuple[list[str], list[Line]]:
    """The header, which is the first row that has a cell “method”, and the numbered rows below it."""
    lines = _lines(content)
    for delimiter in ",;\t|":
        for number, line in enumerate(lines):
            names = [name.strip(' "\n').lower() for name in line.split(delimiter)]
            if len(names) > 1 and "method" in names:
                (_, header), *rows = _rows(lines, number, delimiter)
                return header, [row for row in rows if row[1] != header]
    raise ValidationError("No row is a header: none has a column called “method”.")


@dataclass(frozen=True)
class Planned:
    line: int
    entry: Entry
    duplicate: bool
    namesake: bool
    """The board has the same method with other figures."""

    @property
    def figures(self) -> str:
        return figures_in_words(self.entry.printed, self.entry.board.protocol)


def plan(content: bytes) -> list[Planned]:
    rows = read_reported(content)
    # Hidden and merged rows count, or a second import would bring them back. A row that is hidden with no
    # verdict does not: its addition was undone.
    boards = {entry.board for _, entry in rows}
    stored = Entry.objects.filter(board__in=boards).exclude(state=State.HIDDEN, verdict="")
    known = KnownResults(stored.exclude(state__in=[State.WITHDRAWN, State.DECLINED, State.RETRACTED]))
    planned = []
    for line, entry in rows:
        planned.append(Planned(line, entry, duplicate=entry in known, namesake=known.has_method(entry)))
        if not planned[-1].duplicate:
            known.add(entry)
    return planned


def import_rows(content: bytes, by: User, why: str) -> list[Entry]:
    """Add the file's rows, except duplicates."""
    with recording("Imported", by, why):
        return apply(Transition.ADD, [row.entry for row in plan(content) if not row.duplicate], by, why)
