"""Importing reported rows: what a file would add, and adding it."""

from dataclasses import dataclass

from ..changes import add_entries, changing_tables
from ..literature.figures import identity
from ..literature.reported import read_reported
from ..models import Entry, User
from .differences import figures_in_words


@dataclass(frozen=True)
class Planned:
    line: int
    entry: Entry
    duplicate: bool
    namesake: bool
    """The board has the same method with other figures."""

    @property
    def figures(self) -> str:
        return figures_in_words(self.entry.printed)


def plan(content: bytes) -> list[Planned]:
    rows = read_reported(content)
    # Hidden and merged rows count, or a second import would bring them back.
    stored = Entry.objects.filter(
        origin=Entry.Origin.REPORTED, board__in={entry.board for _, entry in rows}
    ).exclude(state__in=[Entry.State.WITHDRAWN, Entry.State.DECLINED])
    results, methods = set(), set()

    def remember(board: int, method: str, printed: dict[str, str]) -> tuple[bool, bool]:
        result, name = (board, identity(method, printed)), (board, method.casefold())
        seen = result in results, name in methods
        results.add(result)
        methods.add(name)
        return seen

    for values in stored.values_list("board", "method", "printed"):
        remember(*values)
    return [Planned(line, e, *remember(e.board_id, e.method, e.printed)) for line, e in rows]


def import_rows(content: bytes, by: User, why: str) -> list[Entry]:
    """Add the file's rows, except duplicates."""
    with changing_tables():
        entries = [row.entry for row in plan(content) if not row.duplicate]
        add_entries(entries, by, why)
    return entries
