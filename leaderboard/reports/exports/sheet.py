"""What every export is made from: a line for each method, and a group of columns for each board."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, repeat

from django.utils.functional import cached_property

from leaderboard.models import Board, Part, Reference
from leaderboard.reports.tables.columns import filled_metrics, filled_setup, group_metrics
from leaderboard.reports.tables.query import TableQuery
from leaderboard.reports.tables.rows import SETUP_HEADINGS, Cell, Row, references_of
from leaderboard.reports.tables.selection import chosen_rows, parse_ids
from scoring.protocols import Metric, Protocol

from .citation import Citation, cite_table
from .options import Options


@dataclass(frozen=True)
class BoardRows:
    """One board's share of a sheet."""

    board: Board
    title: str
    rows: Sequence[Row | None]
    """One for each line of the sheet; None where that method has no result on this board."""
    shows_editions: bool = False

    @cached_property
    def present(self) -> list[Row]:
        return [row for row in self.rows if row]

    @cached_property
    def _competing(self) -> list[bool]:
        """Withholding words is no way to win, and feedback figures come from other images."""
        apart = Part.FEEDBACK if any(row.part == Part.HELD_BACK for row in self.present) else None
        return [bool(row and not row.short and row.part != apart) for row in self.rows]

    def column(self, metric: Metric) -> list[Cell]:
        """A cell for each line. The best is the best of these, which are all that a reader sees."""
        place, missing = self.board.protocol.metrics.index(metric), Cell(metric, None, metric.format(None))
        cells = [row.cells[place] if row else missing for row in self.rows]
        best = max((it.value for it in compress(cells, self._competing) if it.value is not None), default=-1)
        pairs = zip(cells, self._competing, strict=True)
        return [replace(it, best=True) if competes and it.value == best else it for it, competes in pairs]


@dataclass(frozen=True)
class TextColumn:
    key: str
    heading: str
    values: Sequence[str]
    """One for each line of the sheet."""


@dataclass(slots=True)
class Line:
    row: Row
    """The first row, whose name and papers the others share."""
    results: list[tuple[BoardRows, Row]]
    """The method's rows, on the boards where it has one."""
    texts: Sequence[str]
    """A value for each of the sheet's text columns."""
    cells: Sequence[Cell]
    """Each board's metrics, one board after the other."""

    @property
    def rows(self) -> list[Row]:
        return [row for _, row in self.results]

    @property
    def sources(self) -> list[Reference]:
        return list({paper.key: paper for _, row in self.results for paper in row.srcs}.values())


@dataclass(frozen=True)
class Sheet:
    """A board's table, a table across boards of one protocol, or a challenge's ranking."""

    name: str
    """For the file's name and the LaTeX label."""
    title: str
    """Begins the caption, as in “Results on Corel5k”."""
    boards: Sequence[BoardRows]
    citation: Citation
    options: Options = field(default_factory=Options)
    extra_columns: Sequence[TextColumn] = ()
    """They stand after the method and its set-up."""
    remarks: Sequence[str] = ()
    """Sentences for the legend."""

    @property
    def protocol(self) -> Protocol:
        return self.boards[0].board.protocol

    @property
    def is_across(self) -> bool:
        return len(self.boards) > 1

    @cached_property
    def _results(self) -> list[list[tuple[BoardRows, Row]]]:
        results: list[list[tuple[BoardRows, Row]]] = [[] for _ in self.boards[0].rows]
        for board in self.boards:
            for own, row in zip(results, board.rows, strict=True):
                if row:
                    own.append((board, row))
        return results

    @cached_property
    def rows(self) -> list[Row]:
        return [row for results in self._results for _, row in results]

    @cached_property
    def first_rows(self) -> list[Row]:
        return [results[0][1] for results in self._results]

    @cached_property
    def references(self) -> list[Reference]:
        return references_of(self.rows)

    @cached_property
    def board_metrics(self) -> list[tuple[BoardRows, list[Metric]]]:
        """Each board with the chosen metrics, or else with those that its rows fill."""
        chosen = [self.protocol.metric(key) for key in self.options.columns if key not in SETUP_HEADINGS]
        return [(board, chosen or self._filled(board.present)) for board in self.boards]

    def _filled(self, rows: list[Row]) -> list[Metric]:
        filled = filled_metrics(self.protocol, rows)
        if not self.is_across:
            return filled
        # Several boards leave room only for the leading metrics that most of a board's rows have.
        have = Counter(cell.metric.key for row in rows for cell in row.cells if cell.value is not None)
        return [it for it in filled if it.leading and 2 * have[it.key] > len(rows)] or filled

    @cached_property
    def text_columns(self) -> list[TextColumn]:
        """The set-up that was chosen or that any row fills, then the extra columns."""
        setup = [key for key in self.options.columns or filled_setup(self.rows) if key in SETUP_HEADINGS]
        columns = [
            TextColumn(key, SETUP_HEADINGS[key], [_setup(it, key) for it in self._results]) for key in setup
        ]
        return [*columns, *self.extra_columns]

    @cached_property
    def groups(self) -> list[tuple[str, list[str]]]:
        """Each group of figures, with its title and its columns' headings."""
        if self.is_across:
            return [(board.title, [it.name for it in metrics]) for board, metrics in self.board_metrics]
        [(_, metrics)] = self.board_metrics
        return [(title, [it.heading for it in alike]) for title, alike in group_metrics(metrics)]

    @cached_property
    def figure_columns(self) -> list[list[Cell]]:
        """Each board's metrics, one board after the other, with a cell for each line."""
        columns = [board.column(metric) for board, metrics in self.board_metrics for metric in metrics]
        return [list(map(self.options.rescaled, it)) for it in columns]

    @cached_property
    def lines(self) -> list[Line]:
        texts, cells = [it.values for it in self.text_columns], self.figure_columns
        # With no columns, zip would give no lines.
        parts = (zip(*columns, strict=True) if columns else repeat(()) for columns in (texts, cells))
        return list(map(Line, self.first_rows, self._results, *parts))

    def with_every_column(self) -> "Sheet":
        """For programs, which expect the same columns whatever the rows fill, unless they chose some."""
        every = (*SETUP_HEADINGS, *(metric.key for metric in self.protocol.metrics))
        return replace(self, options=replace(self.options, columns=self.options.columns or every))


def _setup(results: list[tuple[BoardRows, Row]], key: str) -> str:
    """What one board's row states is not claimed for another's."""
    if len(results) == 1:
        return getattr(results[0][1], key)
    texts = dict.fromkeys(getattr(row, key) for _, row in results)
    return " / ".join(text or "not stated" for text in texts) if any(texts) else ""


def board_sheet(query: TableQuery, chosen: list[str], options: Options) -> Sheet:
    """All pages of a view, or the chosen rows followed by any of the viewer's own results that are chosen."""
    ids = parse_ids(chosen)
    [rows] = chosen_rows([query], ids)
    boards = [BoardRows(query.board_then, query.title, rows, query.shows_editions)]
    citation = cite_table(query, filtered=not ids)
    return Sheet(query.board.slug, citation.title, boards, citation, options)
