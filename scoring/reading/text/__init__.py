"""Delimited text. A sample from the top settles its dialect and form; the rest streams through in blocks."""

from typing import IO

from ..expected import Expected
from ..forms import Form
from ..forms.roles import triple_roles
from ..numbers import is_number, mostly
from .blocks import Blocks
from .lists import read_lists
from .sample import Sample, take_sample


def read_text(file: IO[bytes], expected: Expected, unit: str = "line") -> Form:
    """`unit` is what messages call a line."""
    sample = take_sample(Blocks(file, expected.limits), expected, unit)
    if sample.width <= 6:
        full = [line.cells for line in sample.lines if len(line.cells) == sample.width]
        header = full[0] if not any(cell and is_number(cell) for cell in full[0]) else []
        columns = list(zip(*(full[bool(header) :]), strict=True))
        if 2 * len(full) > len(sample.lines) and (roles := triple_roles(columns, header, expected)):
            from .triples import read_triples

            return read_triples(sample, roles)
    if not _holds_scores(sample):
        return read_lists(sample)
    from .matrix import read_matrix

    return read_matrix(sample)


def _holds_scores(sample: Sample) -> bool:
    rows = [line.cells[1:12] for line in sample.probe if len(line.cells) > 1]
    words = sample.expected.words
    if sample.width < len(words) and all(
        len(set(row)) == len(row) and words.share_known(row) == 1 for row in rows
    ):
        return not rows and all(
            is_number(line.text) and line.text not in sample.expected.images for line in sample.probe
        )
    return mostly(is_number(cell) for row in rows for cell in row)
