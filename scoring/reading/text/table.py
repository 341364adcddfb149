"""Streaming the body of a table of scores: blocks are parsed on several threads and come back in order."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from ..forms import Form, Remarked
from ..forms.open_ended import OpenEnded
from ..matching import Place
from ..wording import CUT_OFF, EXAMPLES, count, some
from .blocks import BLOCK_BYTES
from .cells import Cells, cut, from_rows
from .dialect import has_decimal_commas
from .endings import judge_last_cell
from .sample import Line, Sample, cells_of, is_blank, is_comment

_THREADS = min(4, os.cpu_count() or 1)


@dataclass
class Rows:
    """One block of a table."""

    cells: Cells
    scores: np.ndarray
    lines: Sequence[int]
    """Each row's line, counted within the block from 0."""
    line_count: int
    ragged: dict[int, int]
    """The number of cells on each line that has too few or too many."""
    coded: list[tuple[list[str], np.ndarray]]
    first_line: int = 0

    def place(self, unit: str) -> Place:
        lines, first = self.lines, self.first_line  # so that the place does not keep the block in memory
        return lambda row: f"{unit} {first + lines[row]}"

    def bad_cells(self, columns: slice) -> Iterator[tuple[int, int, str]]:
        """The row, score column and text of the first few cells that are no number."""
        if np.isnan(self.scores.min()):
            for row, column in np.argwhere(np.isnan(self.scores))[:EXAMPLES].tolist():
                yield row, column, self.cells.text(row, columns.start + column)


@dataclass
class Table:
    sample: Sample
    first: Line
    scores: slice
    """The columns that hold numbers."""
    coded: tuple[int, ...] = ()
    """The columns to give as distinct names and codes."""
    _ragged: list[str] = field(default_factory=list)
    _ragged_count: int = 0
    _last: Rows | None = None

    def __post_init__(self) -> None:
        self._decimal_commas = has_decimal_commas(
            self.sample.head[self.first.offset :], self.sample.delimiter
        )

    def __iter__(self) -> Iterator[Rows]:
        line, rows_read = self.first.number, 0
        for rows in _in_parallel(self._parse, self.sample.blocks_from(self.first), self.sample.blocks.size):
            rows.first_line, line = line, line + rows.line_count
            rows_read += len(rows.cells)
            self.sample.expected.limits.check_shape(rows_read, rows.scores.shape[1])
            self.sample.expected.limits.check_lines(line)
            self._ragged_count += len(rows.ragged)
            for at, width in islice(rows.ragged.items(), EXAMPLES - len(self._ragged)):
                self._ragged.append(f"{self.sample.unit} {rows.first_line + at} has {width:,}")
            if len(rows.cells):
                self._last = rows
                yield rows

    def remarked(self, form: Form) -> Form:
        """The form, with what streaming found wrong."""
        assert self._last is not None
        notices: tuple[str, ...] = ()
        problems: tuple[str, ...] = ()
        ends_short = self._last.ragged.get(self._last.lines[-1], self.sample.width) < self.sample.width
        if self._ragged:
            problems += (
                f"{count(self._ragged_count, self.sample.unit)} without the usual "
                f"{self.sample.width:,} cells: "
                f"{some(self._ragged, self._ragged_count)}. "
                + (CUT_OFF if ends_short and self._ragged_count == 1 else "Give every row the same cells."),
            )
        elif not self.sample.blocks.ends_in_line_break and self._last.lines[-1] == self._last.line_count - 1:
            ends_in_score, cells = self.scores.stop == self.sample.width, self._last.cells
            bounds = cells.bounds[:, self.scores if ends_in_score else -1]
            notices, problems = judge_last_cell(
                cells.data, bounds, self._last.scores if ends_in_score else None
            )
        return Remarked(OpenEnded(form, self.sample.expected.catalogs), notices, problems)

    def _parse(self, block: bytes) -> Rows:
        delimiter, width = self.sample.delimiter, self.sample.width
        ragged: dict[int, int] = {}
        lines: Sequence[int]
        if (cells := None if _has_comments(block) else cut(block, delimiter, width)) is not None:
            lines, line_count = range(len(cells)), len(cells)
        else:
            texts = block.decode(errors="replace").split("\n")[:-1]
            line_count = len(texts)
            lines = [at for at, text in enumerate(texts) if not self._is_skipped(text)]
            tidy = "".join(texts[at].rstrip(" " + delimiter) + "\n" for at in lines)
            cells = cut(tidy.encode(), delimiter, width) if lines else None
            if cells is None:
                self.sample.expected.limits.check_shape(len(lines), self.scores.stop - self.scores.start)
                cells = from_rows([self._fill(texts[at], at, ragged) for at in lines], width)
        scores = cells.numbers(self.scores, self._decimal_commas) if lines else np.empty((0, 0))
        coded = [cells.coded(column) for column in self.coded] if lines else []
        return Rows(cells, scores, lines, line_count, ragged, coded)

    def _is_skipped(self, text: str) -> bool:
        return is_blank(text) or is_comment(text, self.sample.expected)

    def _fill(self, text: str, at: int, ragged: dict[int, int]) -> list[str]:
        """A line's cells, brought to the table's width so that its other problems can be found too."""
        width = self.sample.width
        cells = cells_of(text, self.sample.delimiter, self.sample.expected.words, keep=width)
        if len(cells) != width:
            ragged[at] = len(cells)
        filler = (
            "-inf" if self.scores.start <= at < self.scores.stop else "" for at in range(len(cells), width)
        )
        return [*cells[:width], *filler]


def _has_comments(block: bytes) -> bool:
    return b"#" in block and (block.startswith(b"#") or b"\n#" in block)


def _in_parallel(parse: Callable[[bytes], Rows], blocks: Iterator[bytes], size: int) -> Iterator[Rows]:
    if size < BLOCK_BYTES * 1.5:
        yield from map(parse, blocks)
        return
    with ThreadPoolExecutor(_THREADS) as pool:
        waiting: deque[Future[Rows]] = deque()
        for block in blocks:
            try:
                waiting.append(pool.submit(parse, block))
            except RuntimeError as error:
                raise MemoryError("No room for another thread.") from error
            if len(waiting) > 2 * _THREADS:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
