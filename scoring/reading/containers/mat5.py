"""MATLAB's .mat, up to v7."""

import struct
import warnings
import zlib
from collections.abc import Iterator
from math import prod
from typing import IO, Any

import numpy as np

from ...errors import InputError
from ..expected import Expected
from ..limits import Limits
from ..table import Table
from .archives import CHUNK_BYTES, spool
from .bundles import Variable, from_bundle
from .faults import Damaged

OBJECTS = (
    "The file holds a MATLAB table, string array, struct array or other object, which cannot be read. "
    "Save the scores as a plain matrix, with any names as cellstr(names), or use writetable."
)

_HEADER_BYTES = 128
_MATRIX, _COMPRESSED = 14, 15
_PLAIN_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18}
_CELL, _STRUCT, _CHAR, _SPARSE = 1, 2, 4, 5
_COMPLEX = 0x800


def read(file: IO[bytes], expected: Expected) -> Table:
    from scipy.io import loadmat

    order = "<" if file.read(_HEADER_BYTES).endswith(b"IM") else ">"
    with spool(_unpacked(file, order), expected.limits) as plain:
        size = plain.seek(0, 2)
        plain.seek(_HEADER_BYTES)
        for kind, start, end in _elements(plain, size, order):
            _check_array(plain, kind, start, end, order, expected.limits)
        plain.seek(0)
        with warnings.catch_warnings(action="error"):  # SciPy merely warns of a variable that it cannot read
            content = loadmat(plain, simplify_cells=True, spmatrix=False)
    return from_bundle(dict(_variables(content, "", expected)), expected)


def _variables(fields: dict[str, Any], prefix: str, expected: Expected) -> Iterator[tuple[str, Variable]]:
    for name, value in fields.items():
        if isinstance(value, dict):
            yield from _variables(value, f"{prefix}{name}/", expected)
        elif isinstance(value, list) and not name.startswith("__"):
            # A struct array matters only if it has an item for each image or word: it may then name them.
            if any(len(value) in shape for shape in expected.shapes):
                raise InputError(OBJECTS)
        elif isinstance(value, np.ndarray) or hasattr(value, "toarray"):
            yield prefix + name, Variable.of(value)


def _unpacked(file: IO[bytes], order: str) -> Iterator[bytes]:
    """The same file without compression, so that its true size is known before SciPy reads it."""
    file.seek(0)
    yield file.read(_HEADER_BYTES)
    while tag := file.read(8):
        kind, left = struct.unpack(order + "II", tag)
        inflater = zlib.decompressobj() if kind == _COMPRESSED else None
        if inflater is None:
            yield tag
        while left:
            chunk = file.read(min(left, CHUNK_BYTES // 64))
            _require(bool(chunk))
            left -= len(chunk)
            yield inflater.decompress(chunk) if inflater else chunk
        _require(inflater is None or inflater.eof)


def _elements(file: IO[bytes], end: int, order: str) -> Iterator[tuple[int, int, int]]:
    """The type, start and end of each element from here to `end`."""
    while (at := file.tell()) < end:
        kind, size = struct.unpack(order + "II", file.read(8))
        small = kind >> 16
        start, size = (at + 4, small) if small else (at + 8, size)
        _require(start + size <= end and small <= 4)
        yield kind & 0xFFFF, start, start + size
        file.seek(at + 8 if small else start + size + -size % 8)


def _check_array(file: IO[bytes], kind: int, start: int, end: int, order: str, limits: Limits) -> None:
    """SciPy trusts the types and sizes that a file declares, and crashes the process on wrong ones."""
    _require(kind == _MATRIX)
    if start == end:
        return
    file.seek(start)
    parts = list(_elements(file, end, order))
    _require(len(parts) >= 2)
    file.seek(parts[0][1])
    (flags,) = struct.unpack(order + "I", file.read(4))
    if flags & 0xFF not in (_CELL, _STRUCT, *range(_CHAR, 16)):
        raise InputError(OBJECTS)
    file.seek(parts[1][1])
    axes = min(parts[1][2] - parts[1][1], 128) // 4
    shape = struct.unpack(f"{order}{axes}I", file.read(4 * axes))
    _require(parts[0][2] - parts[0][1] == 8 and len(shape) >= 2)
    plain = {_CELL: 3, _STRUCT: 5, _CHAR: 4, _SPARSE: 6}.get(flags & 0xFF, 4)
    if flags & 0xFF in (_CELL, _STRUCT):
        limits.check_names(prod(shape))
        _require(prod(shape) <= max(len(parts) - plain, 1))
        for part in parts[plain:]:
            _check_array(file, *part, order, limits)
    else:
        plain += bool(flags & _COMPLEX)
        _require(len(parts) == plain and (flags & 0xFF == _SPARSE or prod(shape) <= end - start))
    _require(len(parts) >= plain and all(kind in _PLAIN_TYPES for kind, _, _ in parts[:plain]))


def _require(sound: bool) -> None:
    if not sound:
        raise Damaged
