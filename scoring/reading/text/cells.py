"""Cutting a block into cells and reading its numbers, without making a Python object for each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..numbers import to_number
from .dialect import SPACES

_LINE_FEED = 10
_SWAP_MARKS = bytes.maketrans(b",.", b".,")


@dataclass(frozen=True)
class Cells:
    data: bytes
    bounds: np.ndarray
    """Rows × columns × (start, end), in bytes."""

    def __len__(self) -> int:
        return len(self.bounds)

    def text(self, row: int, column: int) -> str:
        start, end = self.bounds[row, column]
        return _clean(self.data[start:end])

    def texts(self, column: int) -> list[str]:
        return [_clean(self.data[start:end]) for start, end in self.bounds[:, column].tolist()]

    def coded(self, column: int) -> tuple[list[str], np.ndarray]:
        """A column's distinct texts, and each row's index into them."""
        coded = self._strings(self.bounds[:, column], pa.binary()).drop_null().dictionary_encode()
        return [_clean(cell) for cell in coded.dictionary.to_pylist()], _values(coded.indices, np.int32)

    def numbers(self, columns: slice, decimal_commas: bool) -> np.ndarray:
        """Correctly rounded, and NaN where a cell is no number."""
        bounds = self.bounds[:, columns]
        cells = replace(self, data=self.data.translate(_SWAP_MARKS)) if decimal_commas else self
        strings = cells._strings(bounds, pa.string())
        start, end = bounds[0, 0]
        if self.data[start:end].strip(b' "') == self.data[start:end]:
            try:
                return _values(strings.cast(pa.float64()), np.float64)[::2].reshape(bounds.shape[:2])
            except pa.ArrowInvalid:
                pass
        return _untidy_numbers(strings.drop_null()).reshape(bounds.shape[:2])

    def _strings(self, bounds: np.ndarray, kind: pa.DataType) -> pa.Array:
        """An Arrow array over the block's own bytes. Every other item, between two cells, is null."""
        offsets = np.ascontiguousarray(bounds).ravel()
        every_other = b"\x55" * (len(offsets) // 8 + 1)
        buffers = [pa.py_buffer(each) for each in (every_other, offsets, self.data)]
        return pa.Array.from_buffers(kind, len(offsets) - 1, buffers, null_count=len(offsets) // 2 - 1)


def cut(block: bytes, delimiter: str, width: int) -> Cells | None:
    """None unless every line has `width` cells. A delimiter between quotes counts too."""
    codes = np.frombuffer(block, np.uint8)
    is_end = codes == _LINE_FEED
    rows = np.count_nonzero(is_end)
    if delimiter == SPACES:
        edges = np.flatnonzero(np.diff(codes > ord(" "), prepend=False))
        if len(edges) != 2 * rows * width:
            return None
        bounds = edges.astype(np.int32).reshape(rows, width, 2)
        line_ends = np.flatnonzero(is_end)
        regular = (bounds[:, -1, 1] <= line_ends).all() and (bounds[1:, 0, 0] > line_ends[:-1]).all()
        return Cells(block, bounds) if regular else None
    is_end |= codes == ord(delimiter)
    ends = np.flatnonzero(is_end)
    if len(ends) != rows * width or (codes[ends[width - 1 :: width]] != _LINE_FEED).any():
        return None
    bounds = np.zeros((len(ends), 2), dtype=np.int32)
    bounds[:, 1] = ends
    np.add(bounds[:-1, 1], 1, out=bounds[1:, 0])
    cells = Cells(block, bounds.reshape(rows, width, 2))
    # A row of separators alone is an empty row, not a row of empty cells.
    return None if (cells.bounds[:, -1, 1] - cells.bounds[:, 0, 0] < width).any() else cells


def from_rows(rows: Sequence[Sequence[str]], width: int) -> Cells:
    encoded = [cell.encode() for row in rows for cell in row]
    lengths = np.array([len(cell) for cell in encoded], dtype=np.int32)
    ends = np.cumsum(lengths, dtype=np.int32)
    return Cells(b"".join(encoded), np.stack([ends - lengths, ends], axis=1).reshape(len(rows), width, 2))


def _untidy_numbers(strings: pa.Array) -> np.ndarray:
    try:
        return _values(pc.ascii_trim(strings, ' "').cast(pa.float64()), np.float64)
    except pa.ArrowInvalid:
        coded = strings.view(pa.binary()).dictionary_encode()
        distinct = [to_number(cell.decode(errors="replace")) for cell in coded.dictionary.to_pylist()]
        return np.array(distinct)[_values(coded.indices, np.int32)]


def _values(array: pa.Array, dtype: type[np.generic]) -> np.ndarray:
    return np.frombuffer(array.buffers()[1], dtype, len(array))


def _clean(cell: bytes) -> str:
    text = cell.decode(errors="replace").strip()
    return text[1:-1].replace('""', '"') if len(text) > 1 and text[0] == text[-1] == '"' else text
