"""Lines of an image and its words."""

import re
import sys
from collections.abc import Iterator

from ..expected import Expected
from ..forms import Form, Remarked
from ..forms.margins import is_id_heading
from ..forms.word_lists import from_rows
from .endings import judge_last_list
from .sample import Line, Sample, cells_of, is_blank, is_comment


def read_lists(sample: Sample) -> Form:
    expected = sample.expected
    first = next((line for line in sample.lines if _is_list(line, expected)), sample.lines[0])
    numbers, rows, endings, cells, number = [], [], [], 0, 0
    for number, text in enumerate(_lines(sample, first), first.number):
        expected.limits.check_lines(number)
        if not is_blank(text) and not is_comment(text, expected):
            numbers.append(number)
            endings.append(text.rstrip()[-1:])
            rows.append(list(map(sys.intern, _cells(text, sample.delimiter, expected))))
            cells += len(rows[-1])
            expected.limits.check_names(len(rows))
            expected.limits.check_shape(cells)
    lists = from_rows(rows, lambda row: f"{sample.unit} {numbers[row]}", expected)
    if sample.blocks.ends_in_line_break or numbers[-1] != number:
        return lists
    return Remarked(lists, *judge_last_list(lists.lists, endings, expected.words))


def _lines(sample: Sample, first: Line) -> Iterator[str]:
    for block in sample.blocks_from(first):
        yield from block.decode(errors="replace").split("\n")[:-1]


def _cells(text: str, delimiter: str, expected: Expected) -> list[str]:
    image, *words = cells_of(text, delimiter, expected.words)
    if image not in expected.images:  # "id: sky, jet" sets the id off with another mark
        start, *rest = re.split(r"\s*[:\t,;]\s*|\s+", text.strip(), maxsplit=1)
        if rest and start in expected.images and len(start) < len(image):
            return [start, *cells_of(rest[0], delimiter, expected.words)]
    return [image, *words]


def _is_list(line: Line, expected: Expected) -> bool:
    """A list taken for a title is harmless: its image is then reported as missing."""
    image, *words = _cells(line.text, line.delimiter, expected)
    if image not in expected.images and is_id_heading(image):
        return False
    known = expected.words.share_known(words) > 0.5
    return known or any(cell in expected.images for cell in (image, *words[:1] * image.isdigit()))
