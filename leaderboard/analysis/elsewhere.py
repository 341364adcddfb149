"""A method's rows on other boards."""

from ..models import Board, Entry
from ..tables.rows import Cell, Row, rows_by_id

MOST_NAMESAKES = 100
MOST_SHOWN = 12


def _is_same_method(a: Row, b: Row) -> bool:
    """A name such as “Baseline” is not enough. Only what the rows show counts, so no link unmasks anybody."""
    if set(a.refs) & set(b.refs):
        return True
    return bool(a.authors) and a.authors == b.authors


def same_method_elsewhere(row: Row, board: Board) -> list[tuple[Board, Row, Cell]]:
    """Each with its board and its leading figure."""
    namesakes = Entry.objects.listed().filter(method__iexact=row.method).exclude(board=board)
    entries = list(
        namesakes.select_related("board").order_by("board__position", "board", "id")[:MOST_NAMESAKES]
    )
    rows = rows_by_id(entries)
    return [
        (entry.board, other, cell)
        for entry in entries
        if _is_same_method(row, other := rows[entry.pk])
        for cell in other.cells
        if cell.metric.key == entry.board.protocol.lead
    ][:MOST_SHOWN]
