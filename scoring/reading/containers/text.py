"""Delimited text. Its first lines settle the dialect, the header, and whether it holds lists or numbers."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, zip_longest
from typing import IO

import numpy as np

from ...errors import InputError
from ..expected import Expected
from ..headings import counts_up, heads_ids, heads_marks, heads_real_ids, heads_words
from ..limits import TRIPLE_COLUMNS
from ..names import NO_WORD
from ..numbers import is_number, mostly
from ..table import SAMPLE_ROWS, Column, Lists, Table, numbering
from ..wording import CUT_OFF, OCTAVE, PRINTED, some
from .archives import head_of
from .lines import (
    DELIMITERS,
    SPACES,
    Dialect,
    blocks_of,
    find_dialect,
    head_text,
    is_blank,
    is_comment,
    is_skipped,
    open_text,
)

_MAX_LINES_ABOVE = 1_000
# Room for more is claimed only as the rows arrive, since a huge board's file may hold just a few.
_MAX_CELLS_AHEAD = 2**26
_ONLY_A_HEADER = "The file has a header, but no rows below it. Was it cut off?"
_OTHER_ID_HEADING = re.compile(
    r"(?i:category|v1|index|rows?|.*([_ ]id|name|path)|u+id)|([A-Z]?[a-z]++)+U?I[dD]"
)
_FIRST_SCORE = re.compile(r'([^:"]+)(:-?\d*\.\d[^"]*)')
_PRINTED_ARRAY = re.compile(
    r"\d,? +(\.\.\.|…),? +-?\d|^[\s\[]*\[ *-?\d+\.[\de+-]*,? +-?\d|\[ *-?\d+\.\d* +-?\d"
)
_OCTAVE_MATRIX = re.compile(rb"# type: (float |bool )?matrix\s*")


@dataclass(frozen=True)
class _Line:
    number: int
    offset: int
    text: str
    dialect: Dialect

    @cached_property
    def cells(self) -> list[str]:
        return self.dialect.cells(self.text)


def read(file: IO[bytes], expected: Expected, unit: str = "line") -> Table:
    """`unit` is what messages call a line."""
    _check_is_plain_text(file)
    with open_text(file) as stream:
        blocks = blocks_of(stream, expected.limits)
        top, lines, comments = _read_top(blocks, expected)
        rows = [line.cells for line in _below_any_title(lines)]
        counts = Counter(map(len, rows))
        width = max(counts, key=lambda width: (counts[width], width))
        if _are_lists(rows, width, expected) or _has_column_of_labels(lines, expected):
            header, first = _find_first_list(lines, expected)
            table = _read_lists(chain([top[first.offset :]], blocks), first, header, unit)
        else:
            header, first = _find_header(lines, comments, [row for row in rows if len(row) == width], unit)
            rows = [line.cells for line in lines if line.number >= first.number and len(line.cells) == width]
            if not rows:
                raise InputError(_ONLY_A_HEADER)
            table = _read_numbers(chain([top[first.offset :]], blocks), first, header, rows, unit)
    titles = [line for line in lines if line.number < first.number and line.cells[-1:] != header[-1:]]
    places = f"{unit} {some((str(line.number) for line in titles), len(titles))}"
    # Among predictions, an image that is taken for a title is missed. Among labels nothing would show it.
    if not expected.images and any(line.cells[0] and len(line.cells) == width > 1 for line in titles):
        raise InputError(f"It is unclear whether {places} is a title or labels. Start a title with #.")
    return replace(table, notices=(f"Left out as a title: {places}.",)) if titles else table


def _read_numbers(
    blocks: Iterator[str], first: _Line, header: list[str], rows: list[list[str]], unit: str
) -> Table:
    from .text_numbers import Layout, read_numbers

    expected, width = first.dialect.expected, len(rows[0])
    has_row_for_each_image = TRIPLE_COLUMNS < width <= len(expected.words) + 2 and expected.catalogs
    images = min(len(each.images) for each in expected.catalogs) if has_row_for_each_image else 0
    expected.limits.check_memory(16 * width * images)
    edges = range(width) if width <= TRIPLE_COLUMNS else (0, 1, 2, width - 1)
    headings = header or [""] * width
    texts = [at for at in edges if expected.is_text_column(headings[at], [row[at] for row in rows])]
    layout = Layout(first.dialect, width, texts, header, first.number, unit)
    return read_numbers(blocks, layout, min(images, _MAX_CELLS_AHEAD // width))


def _check_is_plain_text(file: IO[bytes]) -> None:
    if head_of(file).startswith(b"# Created by Octave"):  # only one full matrix in it is plain text
        kinds = list(islice((line for line in file if line.startswith(b"# type:")), 2))
        if len(kinds) != 1 or not _OCTAVE_MATRIX.fullmatch(kinds[0]):
            raise InputError(OCTAVE)
    if "\0" in head_text(file):
        raise InputError(
            "The file is in no known format. Save it as CSV, .npy, .npz, .mat (-v7), Parquet, .xlsx or JSON; "
            "raw bytes, as from tofile or fwrite, do not say their shape."
        )


def _read_top(blocks: Iterator[str], expected: Expected) -> tuple[str, list[_Line], list[_Line]]:
    """The blocks that hold the first lines, those lines, and the comments among them."""
    found: list[tuple[int, int, str]] = []
    top, comments, number, offset = "", [], 0, 0
    while len(found) < SAMPLE_ROWS and number < _MAX_LINES_ABOVE:
        if offset == len(top) and offset == len(top := top + next(blocks, "")):
            break
        text, number = top[offset : top.index("\n", offset)], number + 1
        if is_comment(text, expected):
            comments.append((number, offset, text.lstrip(" #%/")))
        elif not is_blank(text):
            found.append((number, offset, text))
        offset += len(text) + 1
    if not found:
        raise InputError(f"The file is empty{f' in its first {number:,} lines' * (offset < len(top))}.")
    texts = [text for _, _, text in _below_any_title(found)]
    if any(_PRINTED_ARRAY.search(text[:300]) for text in texts):
        raise InputError(PRINTED)
    dialect = find_dialect(texts, expected)
    return top, [_Line(*each, dialect) for each in found], [_Line(*each, dialect) for each in comments]


def _below_any_title(lines: list) -> list:
    return lines[max(len(lines) // 3, len(lines) - 8, min(1, len(lines) - 1)) :]


def _are_lists(rows: list[list[str]], width: int, expected: Expected) -> bool:
    """Whether the lines list words, in any number, or are the rows of a matrix or triples."""
    cells = [cell for row in rows for cell in row[1:12]]
    starts_with_score = mostly("." in row[0] and is_number(row[0]) for row in rows)
    if not cells:
        return not starts_with_score
    if all(cell.replace(" ", "").isdigit() for cell in cells):
        if not all(map(str.isdigit, cells)):
            return True  # words that are numbers, several to a cell
        short = max(map(len, rows)) <= min(len(expected.words), 20) and len(set(map(len, rows))) > 1
        return short or expected.are_numbered_words([row[1:] for row in rows])
    columns = [list(filter(None, column)) for column in islice(zip_longest(*rows), 1, 12)]
    numeric = [each for each in columns if mostly(is_number(cell) and cell not in NO_WORD for cell in each)]
    wordy = sum(expected.words.knows_most(each) for each in columns if each not in numeric)
    if wordy > 1 or (wordy and not numeric and not starts_with_score):
        return True
    could_be_triples = width <= TRIPLE_COLUMNS and mostly(len(row) == width for row in rows)
    return not (could_be_triples and (numeric or starts_with_score)) and not mostly(map(is_number, cells))


def _has_column_of_labels(lines: list[_Line], expected: Expected) -> bool:
    """In a file of labels, such a column holds lists, whatever numbers stand beside it."""
    header, *rows = (line.cells for line in lines)
    if expected.catalogs or not any(map(heads_real_ids, header)):
        return False
    columns = [each for each in zip_longest(header, *rows, fillvalue="") if heads_marks(each[0])]
    return bool(columns) and all(
        heads_words(heading) and not all(is_number(cell) and "," not in cell for cell in cells)
        for heading, *cells in columns
    )


def _find_first_list(lines: list[_Line], expected: Expected) -> tuple[list[str], _Line]:
    """The header, which is empty if there is none, and the first line below it and any title."""

    def is_header(first: str, *rest: str) -> bool:
        if not first:
            return counts_up(rest) or not expected.words.knows_most(rest)
        ids_last = any(map(heads_words, (first, *rest))) and any(map(heads_real_ids, rest[-1:]))
        named = ids_last or heads_real_ids(first) or _OTHER_ID_HEADING.fullmatch(first)
        has_word = lines[1:] and any(cell in expected.words and not heads_words(cell) for cell in rest[:1])
        return bool(named) and first not in expected.images and not has_word

    def is_list(first: str, *rest: str) -> bool:
        ids = (first, *rest[:1]) if first.isdigit() else (first,)
        return expected.words.knows_most(rest) or any(cell in expected.images for cell in ids)

    for at, line in enumerate(lines[:10]):
        if is_header(*line.cells):
            if line is lines[-1]:
                raise InputError(_ONLY_A_HEADER)
            return line.cells, lines[at + 1]
        if is_list(*line.cells):
            break
    # A list that is taken for a title does no harm if the images are known: its image is then missed.
    return [], next((line for line in lines if expected.images and is_list(*line.cells)), lines[0])


def _read_lists(blocks: Iterator[str], first: _Line, header: list[str], unit: str) -> Table:
    dialect, expected = first.dialect, first.dialect.expected
    is_simple = dialect.delimiter != SPACES and not dialect.after_id
    may_have_scores = expected.catalogs and ":" not in "".join(expected.words.official)
    lengths: list[int] = []
    numbers, codes, line_numbers, quoted, number = numbering(), [], [], set(), first.number - 1
    for block in blocks:
        cells: list[str] = []
        for line in block.split("\n")[:-1]:
            number += 1
            if is_skipped(line, expected):
                continue
            if '"' in line or "[" in line:
                _check_closed(line, f"{unit.capitalize()} {number}")
                quoted |= {len(lengths)} if line.lstrip().startswith('"') else set()
            # With its score each word would be a new text to keep, so such a list stays in one cell.
            scored = may_have_scores and ":" in line and _FIRST_SCORE.fullmatch(line)
            if scored and len(row := dialect.cells(scored[1])) > 1:
                row[-1] += scored[2]
            else:
                row = line.split(dialect.delimiter) if is_simple and '"' not in line else dialect.cells(line)
            cells += row
            lengths.append(len(row))
            line_numbers.append(number)
        codes.append(np.fromiter(map(numbers.__getitem__, cells), np.int32, len(cells)))
        expected.limits.check_lines(number)
        expected.limits.check_names(len(lengths))
        expected.limits.check_pairs(sum(map(len, codes)))
        expected.limits.check_memory(400 * len(numbers))  # with scores in them, nearly all cells differ
    texts = Column(list(map(str.strip, numbers)), np.concatenate(codes))
    lists = Lists(texts, np.array(lengths), quoted=quoted)
    return Table(header=header, place=lambda row: f"{unit} {line_numbers[row]}", lists=lists)


def _check_closed(line: str, place: str) -> None:
    open_quote = line.count('"') % 2 and re.search(r'(^|[,;|\s])"[^"]*$', line)
    if open_quote or line.count("[") > line.count("]"):
        raise InputError(f"{place}: a quotation mark or a bracket is left open. {CUT_OFF}")


def _find_header(
    lines: list[_Line], comments: list[_Line], rows: list[list[str]], unit: str
) -> tuple[list[str], _Line]:
    """The header, with a cell for each column or with none at all, and the first line of numbers."""
    width, expected = len(rows[0]), lines[0].dialect.expected
    spread = range(width > 1, width, width // 12 + 1)
    numeric = [at for at in spread if mostly(is_number(row[at]) for row in rows)] or [0]
    first = next((line for line in lines if _is_data(line.cells, width, numeric, expected)), None)
    if first is None:
        raise InputError(_ONLY_A_HEADER)
    above = [line for line in lines if line.number < first.number]
    # numpy.savetxt writes its header as a comment, with whatever separator the user chose.
    comments = [line for line in comments if line.number < first.number and line.cells][-20:]
    naming = [(line, cells) for line in comments + above if (cells := _known_names(line, width))]
    for line, cells in naming:
        if len(cells) not in (width, width - 1) or cells != naming[-1][1]:
            raise InputError(
                f"{unit.capitalize()} {line.number} lists {len(cells):,} names, and the rows below have "
                f"{width:,} cells. Keep one header, with a name for each column."
            )
    # A comment with a cell for each of many columns is a header too, though its names be unknown.
    wide = [line for line in comments if width > 20 and not mostly(map(is_number, line.cells[:30]))]
    headed = [line for line in comments if len(line.cells) == width and heads_ids(line.cells[0] or "?")]
    fitting = [line.cells for line in wide + headed + above if len(line.cells) in (width, max(width - 1, 2))]
    fitting = [cells for cells in fitting if heads_real_ids(cells[0])] or fitting
    header = naming[-1][1] if naming else fitting[-1] if fitting and width > 1 else []
    # R leaves out the cell above the row names.
    return (["", *header] if header and len(header) < width else header), first


def _is_data(cells: list[str], width: int, numeric: list[int], expected: Expected) -> bool:
    corner, *rest = cells
    words, images = (sum(cell in names for cell in cells[:6]) for names in (expected.words, expected.images))
    if corner and width <= TRIPLE_COLUMNS and words == 1 and 1 <= images < 4:
        return True  # a first triple must not pass for a title, however damaged it is
    edges = (cell for cell in (*cells[:2], cells[-1]) if not is_number(cell))
    if 2 * len(cells) <= width or any(map(expected.is_id_heading, edges)):
        return False
    if not corner and width > TRIPLE_COLUMNS and not all(map(is_number, rest)):
        return False
    digits = [cell for cell in rest if cell]
    if digits and all(map(str.isdigit, digits)) and len(set(digits)) > 0.7 * len(digits):
        # A header of digits gives itself away by its corner, or by ids too long for scores.
        unknown = not is_number(corner) and not expected.knows(corner) and not set(digits) <= {"0", "1"}
        no_corner = len(cells) == width - 1 >= min(len(expected.images), len(expected.words), 20)
        if not corner or unknown or no_corner or len(digits[0]) > 15:
            return False
    return mostly(at < len(cells) and is_number(cells[at]) for at in numeric)


def _known_names(line: _Line, width: int) -> list[str]:
    """The line's cells if they are mostly this benchmark's names, and too many for a title."""
    expected = line.dialect.expected
    for delimiter in (line.dialect.delimiter, *DELIMITERS):
        cells = Dialect(delimiter, expected).cells(line.text)
        if len(cells) >= min(max(width - 1, 2), 10) and expected.knows_most(cells):
            return cells
    return []
