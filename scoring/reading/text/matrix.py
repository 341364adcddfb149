"""A matrix in text: finding its header and its columns of names, then streaming its numbers."""

import numpy as np

from ..forms import Form
from ..forms.grid import Grid, Margin
from ..forms.margins import is_id_heading
from ..forms.matrix import Matrix
from ..numbers import is_number, mostly
from ..wording import EXAMPLES
from .header import find_header
from .sample import Sample
from .table import Table

_EXACT_DIGITS = 15  # longer ids would lose digits as floats


def read_matrix(sample: Sample) -> Form:
    header, first = find_header(sample)
    lines_below = (line for line in (first, *sample.probe) if line.number >= first.number)
    body = [line.cells for line in lines_below if len(line.cells) == sample.width]
    start, stop = 0, sample.width
    while start < min(3, stop - 1) and _holds_names(start, header, body, sample):
        start += 1
    if stop - start > 1 and _holds_names(stop - 1, header, body, sample):
        stop -= 1
    table = Table(sample, first, slice(start, stop))

    # Pages of the array that no row reaches take no memory.
    most_rows = min(sample.expected.limits.cells // (stop - start), sample.blocks.size // 2 + 1)
    values = np.empty((most_rows, stop - start))
    labels: dict[int, list[str]] = {at: [] for at in (*range(start), *range(stop, sample.width))}
    lines: list[int] = []
    bad_cells: dict[tuple[str, str], str] = {}

    def column_place(column: int) -> str:
        return f"column {start + column + 1}"

    for rows in table:
        values[len(lines) : len(lines) + len(rows.cells)] = rows.scores
        lines += (rows.first_line + line for line in rows.lines)
        sample.expected.limits.check_names(len(lines))
        for at, cells in labels.items():
            cells += rows.cells.texts(at)
        if len(bad_cells) < EXAMPLES:
            for row, column, text in rows.bad_cells(table.scores):
                bad_cells[rows.place(sample.unit)(row), column_place(column)] = text
    grid = Grid(
        values[: len(lines)],
        header[start:stop] if header else None,
        tuple(Margin(cells, header[at] if header else "") for at, cells in labels.items()),
        lambda row: f"{sample.unit} {lines[row]}",
        column_place,
        bad_cells,
        tabular=True,
    )
    return table.remarked(Matrix(grid))


def _holds_names(at: int, header: list[str], body: list[list[str]], sample: Sample) -> bool:
    cells = [row[at] for row in body]
    if header and header[at] not in sample.expected.words and is_id_heading(header[at]):
        return True
    odd = [cell for cell in cells if not is_number(cell) or (cell.isdigit() and len(cell) > _EXACT_DIGITS)]
    return mostly(not is_number(cell) for cell in cells) or sample.expected.share_known(odd) > 0.5
