"""Lines of image, word and score, and TREC runs."""

import numpy as np

from ..forms import Form
from ..forms.roles import Roles
from ..forms.triples import Triples
from ..numbers import is_number
from ..wording import EXAMPLES
from .endings import judge_last_group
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
    return table.remarked(triples, _cut_at_line_end(triples, sample.expected.words.noun))


def _is_triple(line: Line, roles: Roles, sample: Sample) -> bool:
    """A damaged first triple must not pass for a title."""
    cells = line.cells + [""] * sample.width
    if len(line.cells) == sample.width and is_number(cells[roles.score]):
        return True
    return cells[roles.image] in sample.expected.images and cells[roles.word] in sample.expected.words


def _cut_at_line_end(triples: Triples, noun: str) -> tuple[str, ...]:
    by_image = [batch.images for batch in triples.batches], triples.images, "image"
    by_word = [batch.words for batch in triples.batches], triples.words, noun
    for batches, codes, name in (by_image, by_word):
        counts = sum((np.bincount(batch, minlength=len(codes.numbers)) for batch in batches), np.intp(0))
        last = int(batches[-1][-1])
        if problems := judge_last_group(np.asarray(counts), last, list(codes.numbers)[last], name):
            return problems
    return ()
