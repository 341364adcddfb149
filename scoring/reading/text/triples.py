"""Lines of image, word and score, and TREC runs."""

import pyarrow as pa

from ..forms import Form
from ..forms.margins import is_id_heading
from ..forms.roles import Roles
from ..forms.triples import Triples
from ..numbers import is_number
from ..wording import EXAMPLES
from .sample import Line, Sample
from .table import Table


def read_triples(sample: Sample, roles: Roles) -> Form:
    first = next(line for line in sample.lines if _is_triple(line, roles, sample))
    table = Table(sample, first, slice(roles.score, roles.score + 1), coded=(roles.image, roles.word))
    triples = Triples()
    for rows in table:
        place = rows.place(sample.unit)
        images, words = rows.coded
        triples.add(images, words, rows.scores[:, 0].copy(), place)
        if len(triples.bad_cells) < EXAMPLES:
            triples.bad_cells |= {place(row): text for row, _, text in rows.bad_cells(table.scores)}
        sample.expected.limits.check_names(len(triples.images.numbers) + len(triples.words.numbers))
    # The matrix is about to be made beside the triples, so the parser's buffers must go first.
    pa.default_memory_pool().release_unused()
    return table.remarked(triples)


def _is_triple(line: Line, roles: Roles, sample: Sample) -> bool:
    """A damaged first triple must not pass for a title."""
    cells = line.cells + [""] * sample.width
    image = cells[roles.image]
    if cells[roles.score] == "0" and is_id_heading(image) and image not in sample.expected.images:
        return False  # pandas heads a Series without a name 0
    if len(line.cells) == sample.width and is_number(cells[roles.score]):
        return True
    return image in sample.expected.images and cells[roles.word] in sample.expected.words
