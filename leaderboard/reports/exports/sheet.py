"""What every export is made from."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

from django.conf import settings

from leaderboard.models import Board, Entry, Reference
from leaderboard.reports.rows import Cell, Row, references_of, rows_for
from leaderboard.reports.selection import PrivateRow, own_results, parse_ids, private_row, require_all
from leaderboard.reports.table_query import TableQuery

from .citation import Citation, cite_table


@dataclass(frozen=True)
class Sheet:
    board: Board
    rows: list[Row]
    citation: Citation

    @cached_property
    def references(self) -> list[Reference]:
        return references_of(self.rows)

    @cached_property
    def columns(self) -> list[tuple[Cell, ...]]:
        return list(zip(*(row.cells for row in self.rows), strict=True))

    @cached_property
    def _best(self) -> dict[str, float]:
        return {
            cells[0].metric.key: max((cell.value for cell in cells if cell.value is not None), default=-1)
            for cells in self.columns
        }

    def is_best(self, cell: Cell) -> bool:
        """Among the exported rows, which are all that a reader of the export sees."""
        return cell.value == self._best[cell.metric.key]

    @cached_property
    def _shows_editions(self) -> bool:
        return len(self.board.ready_editions) > 1

    def origin(self, row: Row) -> str:
        remarks = [row.edition if self._shows_editions else "", "" if is_listed(row) else "unlisted"]
        return ", ".join(filter(None, [str(row.origin), *remarks]))

    @property
    def legend(self) -> list[str]:
        """Sentences that explain the origins and marks in a table for people."""
        origins = {row.origin for row in self.rows}
        used = {
            "The benchmark is synthetic.": self.board.synthetic,
            "Reported figures are as their source printed them.": Entry.Origin.REPORTED in origins,
            "Scored figures were computed by AnnoBoard.": Entry.Origin.SCORED in origins,
            "† Derived from the reported P and R.": any(c.derived for row in self.rows for c in row.cells),
            "‡ Gives some images fewer than five words.": any(row.short for row in self.rows),
            "§ Uses outside training data.": any(row.outside_data for row in self.rows),
        }
        notes = [f"{row.method}: {row.note}" for row in self.rows if row.note]
        return [sentence for sentence, applies in used.items() if applies] + notes


def marks(row: Row) -> str:
    return "‡" * row.short + "§" * bool(row.outside_data)


def is_listed(row: Row) -> bool:
    return not (row.waiting or isinstance(row, PrivateRow))


def address(row: Row) -> str:
    """Empty where nobody else could open it."""
    return settings.SITE_URL + row.url if is_listed(row) else ""


def make_sheet(query: TableQuery, chosen: list[str], today: date) -> Sheet:
    """All pages of a view, or its chosen rows followed by any of the viewer's own results that are chosen."""
    board, entries, ids = query.board, query.entries(), parse_ids(chosen)
    if ids:
        entries = entries.filter(id__in=[it for it in ids if isinstance(it, int)])
    rows = rows_for(entries, board.protocol)
    own = {pk: it for pk, it in own_results(query.viewer, ids).items() if it.board == board}
    require_all(ids, [*(row.id for row in rows), *own], "in this table")
    return Sheet(board, rows + [private_row(own[it]) for it in ids if it in own], cite_table(query, today))
