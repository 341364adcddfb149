"""What stands above a matrix's numbers: titles, comments, and perhaps a header."""

from ...errors import PredictionError
from ..forms.margins import is_id_heading
from ..numbers import is_number, mostly
from .dialect import DELIMITERS
from .sample import Line, Sample, cells_of


def find_header(sample: Sample) -> tuple[list[str], Line]:
    """The header, with a cell for each column (or empty if there is none), and the first line of numbers."""
    first = next((line for line in sample.lines if _is_data(line, sample)), None)
    if first is None:
        raise PredictionError("The file has a header but no scores below it. Was it cut off?")
    above = [line for line in sample.lines if line.number < first.number]
    # numpy.savetxt writes its header as a comment, with whatever separator the user chose.
    comments = [line for line in sample.comments if line.number < first.number][-20:]
    naming = [(line, cells) for line in comments + above if (cells := _known_names(line, sample))]
    # A comment with a name for each of many columns is a header too, though its names be unknown.
    wide = [line for line in comments if sample.width > 20 and not mostly(map(is_number, line.cells[:30]))]
    fitting = [line.cells for line in wide + above if len(line.cells) in (sample.width, sample.width - 1)]
    for line, cells in naming:
        if len(cells) not in (sample.width, sample.width - 1) or cells != naming[-1][1]:
            raise PredictionError(
                f"{sample.unit.capitalize()} {line.number} lists {len(cells):,} names, and the rows below "
                f"have {sample.width:,} cells. Keep one header, with a name for each column."
            )
    header = naming[-1][1] if naming else fitting[-1] if fitting and sample.width > 2 else []
    # R leaves out the cell above the row names.
    return (["", *header] if header and len(header) < sample.width else header), first


def _is_data(line: Line, sample: Sample) -> bool:
    corner, *rest = line.cells
    if 2 * len(line.cells) <= sample.width:
        return False
    edges = (cell for cell in (*line.cells[:2], line.cells[-1]) if not is_number(cell))
    if any(is_id_heading(cell) and not sample.expected.knows(cell) for cell in edges):
        return False
    if rest and all(cell.isdigit() for cell in rest) and len(set(rest)) > 0.7 * len(rest):
        # A header of digits gives itself away by its corner, or by ids too long for scores.
        odd_corner = not corner or not (is_number(corner) or sample.expected.knows(corner))
        shortest = min(len(sample.expected.images), len(sample.expected.words), 20)
        no_corner = len(line.cells) == sample.width - 1 and len(line.cells) >= shortest
        if odd_corner or no_corner or len(rest[0]) > 15:
            return False
    return mostly(is_number(cell) for cell in rest[:: len(rest) // 12 + 1] or [corner])


def _known_names(line: Line, sample: Sample) -> list[str]:
    """The line's cells if they are mostly this benchmark's names, and too many for a title."""
    expected = sample.expected
    for delimiter in (sample.delimiter, *DELIMITERS):
        cells = cells_of(line.text, delimiter, expected.words)
        if len(cells) < min(max(sample.width - 1, 2), 10):
            continue
        if expected.share_known(cells) > 0.5:
            return cells
    return []
