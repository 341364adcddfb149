"""The body of a matrix or of triples, parsed in blocks on several threads, with no Python object a cell.

Arrow converts the numbers, but the cells are cut here: its CSV reader takes two to five times as long on
the wide tables that are usual, and cannot split at runs of spaces.
"""

import re
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...threads import begin, usable_threads
from ..limits import TRIPLE_COLUMNS, Limits
from ..numbers import to_number
from ..table import Column, Table
from ..wording import CUT_OFF, EXAMPLES, count, some
from .lines import SPACES, Dialect, is_skipped

_MANY_CELLS = 500_000
_LINE_FEED = ord("\n")
_SWAP_MARKS = bytes.maketrans(b",.", b".,")
_THOUSANDS = re.compile(r"-?[1-9]\d{0,2},\d{3}")


@dataclass(frozen=True)
class Layout:
    dialect: Dialect
    width: int
    texts: list[int]
    """The positions of the columns of text."""
    header: list[str]
    first_line: int
    unit: str

    @cached_property
    def numeric(self) -> list[int]:
        return [at for at in range(self.width) if at not in self.texts]


@dataclass(frozen=True)
class _Block:
    numbers: np.ndarray
    texts: list[pa.DictionaryArray]
    lines: Sequence[int]
    """Each row's line, counted within the block from 0."""
    line_count: int
    ragged: dict[int, int]
    """The number of cells on each line that has too few or too many."""
    bad_cells: dict[tuple[int, int], str]


def read_numbers(texts: Iterator[str], layout: Layout, likely_rows: int) -> Table:
    limits, top = layout.dialect.expected.limits, next(texts)
    parse = partial(_parse, layout, _has_decimal_commas(top, layout.dialect.delimiter))
    # An array that is made once gets large pages, and one that grows spends a third of the time on faults.
    numbers = np.empty((likely_rows, len(layout.numeric)))
    names: list[list[pa.DictionaryArray]] = [[] for _ in layout.texts]
    bad_cells: dict[tuple[int, int], str] = {}
    ragged: dict[int, int] = {}
    starts, lines = [], []
    rows, line = 0, layout.first_line
    for block in _in_parallel(parse, chain([top], texts)):
        if (end := rows + len(block.lines)) > len(numbers):
            numbers.resize((end + end // 16, len(layout.numeric)), refcheck=False)
        numbers[rows:end] = block.numbers
        for parts, coded in zip(names, block.texts, strict=True):
            parts.append(coded)
        if len(bad_cells) < EXAMPLES:
            bad_cells |= {(rows + row, at): text for (row, at), text in block.bad_cells.items()}
        ragged |= {line + at: cells for at, cells in block.ragged.items()}
        starts.append(rows)
        lines.append((line, block.lines))
        rows, line = end, line + block.line_count
        limits.check_lines(line)
        limits.check_names(len(ragged))
        if layout.width <= TRIPLE_COLUMNS:
            limits.check_pairs(rows)
        else:
            limits.check_shape(rows, len(layout.numeric))
            limits.check_names(rows)

    def line_of(row: int) -> int:
        first, within = lines[block := bisect_right(starts, row) - 1]
        return first + within[row - starts[block]]

    header = layout.header or [""] * layout.width
    return Table(
        numbers[:rows],
        {at: _column(parts, header[at], limits) for at, parts in zip(layout.texts, names, strict=True)},
        [header[at] for at in layout.numeric] if layout.header else None,
        lambda row: f"{layout.unit} {line_of(row)}",
        bad_cells=bad_cells,
        from_text=True,
        problems=(_uneven(ragged, line_of(rows - 1), layout),) if ragged else (),
    )


def _column(parts: list[pa.DictionaryArray], heading: str, limits: Limits) -> Column:
    coded = pa.concat_arrays(parts)
    parts.clear()
    if len(coded) > _MANY_CELLS:
        pa.default_memory_pool().release_unused()  # Arrow would keep that memory, and NumPy needs it next.
    limits.check_names(len(coded.dictionary))
    return Column(list(map(_clean, coded.dictionary.to_pylist())), _values(coded.indices, np.int32), heading)


def _uneven(ragged: dict[int, int], last_line: int, layout: Layout) -> str:
    examples = (f"{layout.unit} {line} has {cells:,}" for line, cells in ragged.items())
    ends_short = list(ragged) == [last_line] and ragged[last_line] < layout.width
    return (
        f"{count(len(ragged), layout.unit)} without the usual {layout.width:,} cells: "
        f"{some(examples, len(ragged))}. {CUT_OFF if ends_short else 'Give every row the same cells.'}"
    )


def _has_decimal_commas(text: str, delimiter: str) -> bool:
    if "," not in text or (delimiter == "," and not ('"' in text and re.search(r'"-?\d+,\d', text))):
        return False
    edge = '"' if delimiter == "," else r'[\s;|"%]'
    number = re.compile(rf"(?<={edge})-?\d+,\d+(?:[eE][-+]?\d+)?(?={edge})")
    with_comma = number.findall("\n" + text[:65_536]) or number.findall(text)
    if not all(map(_THOUSANDS.fullmatch, with_comma)):
        return True
    # 1,234 beside 987 or 0.5 may be a thousand and more; it is then refused as no number.
    return bool(with_comma) and not re.search(r"[\t ;|,]-?(\d{3}|\d+\.\d+)[\t ;|\n]", text.partition("\n")[2])


def _parse(layout: Layout, decimal_commas: bool, text: str) -> _Block:
    dialect, width = layout.dialect, layout.width
    data, ragged = text.encode(), {}
    has_comments = "#" in text and (text.startswith("#") or "\n#" in text)
    bounds = None if has_comments or dialect.after_id else _cut(data, dialect.delimiter, width)
    if bounds is not None:
        kept: Sequence[int] = range(line_count := len(bounds))
    else:
        lines = text.split("\n")[:-1]
        line_count = len(lines)
        kept = [at for at, line in enumerate(lines) if not is_skipped(line, dialect.expected)]
        data = "".join(lines[at].rstrip(" " + dialect.delimiter) + "\n" for at in kept).encode()
        bounds = None if dialect.after_id else _cut(data, dialect.delimiter, width)
        if bounds is None:
            dialect.expected.limits.check_shape(len(kept), width)
            rows = [dialect.cells(lines[at], keep=width) for at in kept]
            ragged = {at: len(row) for at, row in zip(kept, rows, strict=True) if len(row) != width}
            data, bounds = _join(rows, layout)

    numeric = layout.numeric
    side_by_side = numeric and numeric[-1] - numeric[0] == len(numeric) - 1
    cells = bounds[:, slice(numeric[0], numeric[-1] + 1) if side_by_side else numeric]
    numbers = _numbers(data.translate(_SWAP_MARKS) if decimal_commas else data, cells)
    bad = np.argwhere(np.isnan(numbers))[:EXAMPLES].tolist() if np.isnan(numbers.min(initial=0)) else ()
    bad_cells = {(row, numeric[at]): _clean(data[slice(*cells[row, at])].decode()) for row, at in bad}
    texts = (_strings(data, bounds[:, at]).drop_null() for at in layout.texts)
    return _Block(numbers, [each.dictionary_encode() for each in texts], kept, line_count, ragged, bad_cells)


def _cut(data: bytes, delimiter: str, width: int) -> np.ndarray | None:
    """Rows × columns × where each cell starts and ends, or None unless every line has `width` cells."""
    codes = np.frombuffer(data, np.uint8)
    is_end = codes == _LINE_FEED
    rows = np.count_nonzero(is_end)
    if delimiter == SPACES:
        edges = np.flatnonzero(np.diff(codes > ord(" "), prepend=False))
        if len(edges) != 2 * rows * width:
            return None
        bounds, line_ends = edges.astype(np.int32).reshape(rows, width, 2), np.flatnonzero(is_end)
        regular = (bounds[:, -1, 1] <= line_ends).all() and (bounds[1:, 0, 0] > line_ends[:-1]).all()
        return bounds if regular else None
    is_end |= codes == ord(delimiter)
    ends = np.flatnonzero(is_end)
    if len(ends) != rows * width or (codes[ends[width - 1 :: width]] != _LINE_FEED).any():
        return None
    bounds = np.zeros((len(ends), 2), dtype=np.int32)
    bounds[:, 1] = ends
    np.add(bounds[:-1, 1], 1, out=bounds[1:, 0])
    bounds = bounds.reshape(rows, width, 2)
    # A row of separators alone is an empty row, not a row of empty cells.
    return None if (bounds[:, -1, 1] - bounds[:, 0, 0] < width).any() else bounds


def _join(rows: list[list[str]], layout: Layout) -> tuple[bytes, np.ndarray]:
    """Rows that were split one by one. They are brought to one width, so that all problems are found."""
    filler = ["" if at in layout.texts else "-inf" for at in range(layout.width)]
    cells = [cell.encode() for row in rows for cell in row[: layout.width] + filler[len(row) :]]
    lengths = np.fromiter(map(len, cells), np.int32, len(cells))
    ends = np.cumsum(lengths, dtype=np.int32)
    return b"".join(cells), np.stack([ends - lengths, ends], axis=1).reshape(len(rows), layout.width, 2)


def _numbers(data: bytes, bounds: np.ndarray) -> np.ndarray:
    """Correctly rounded, and NaN where a cell is no number."""
    shape = bounds.shape[:2]
    if not bounds.size:
        return np.empty(shape)
    strings, first = _strings(data, bounds), data[slice(*bounds[0, 0])]
    if first.strip(b' "') == first:
        with suppress(pa.ArrowInvalid):
            return _values(strings.cast(pa.float64()), np.float64)[::2].reshape(shape)
    try:
        return _values(pc.ascii_trim(strings.drop_null(), ' "').cast(pa.float64()), np.float64).reshape(shape)
    except pa.ArrowInvalid:
        coded = strings.drop_null().dictionary_encode()
        distinct = np.array([to_number(_clean(cell)) for cell in coded.dictionary.to_pylist()])
        return distinct[_values(coded.indices, np.int32)].reshape(shape)


def _strings(data: bytes, bounds: np.ndarray) -> pa.Array:
    """An Arrow array over the block's own bytes. Every other item, between two cells, is null."""
    offsets = np.ascontiguousarray(bounds).ravel()
    if not len(offsets):
        return pa.nulls(0, pa.string())
    every_other = b"\x55" * (len(offsets) // 8 + 1)
    buffers = [pa.py_buffer(each) for each in (every_other, offsets, data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers, null_count=len(offsets) // 2 - 1)


def _values(array: pa.Array, dtype: type[np.generic]) -> np.ndarray:
    """Arrow's own to_numpy would import pandas, which takes longer than reading most files."""
    return np.frombuffer(array.buffers()[1] or b"", dtype, len(array))


def _clean(cell: str) -> str:
    text = cell.strip()
    return text[1:-1].replace('""', '"') if len(text) > 1 and text[0] == text[-1] == '"' else text


def _in_parallel(parse: Callable[[str], _Block], texts: Iterator[str]) -> Iterator[_Block]:
    """The parsed blocks in order, with only a few of them in memory at a time."""
    with ThreadPoolExecutor(threads := usable_threads()) as pool:
        waiting: deque[Callable[[], _Block]] = deque()
        for text in texts:
            waiting.append(begin(pool, parse, text))
            if len(waiting) > 2 * threads:
                yield waiting.popleft()()
        while waiting:
            yield waiting.popleft()()
