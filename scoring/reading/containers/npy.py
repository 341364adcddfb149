"""NumPy's .npy."""

import os
from math import prod
from typing import IO

import numpy as np
from numpy.lib import format as npy_format

from ...errors import PredictionError
from ..expected import Expected
from ..forms import Form
from ..limits import Limits
from ..objects.arrays import from_array
from ..wording import CUT_OFF
from .refused import PICKLE

NAME = "a .npy file"
_HEADER_BYTES = 100_000  # enough for a record array with a field for each word


def matches(head: bytes, file: IO[bytes]) -> bool:
    return head.startswith(npy_format.MAGIC_PREFIX)


def read(file: IO[bytes], expected: Expected) -> Form:
    size = file.seek(0, os.SEEK_END)
    return from_array(load(file, size, expected.limits), expected)


def read_header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    file.seek(0)
    old = npy_format.read_magic(file) == (1, 0)
    parse = npy_format.read_array_header_1_0 if old else npy_format.read_array_header_2_0
    shape, _, dtype = parse(file, max_header_size=_HEADER_BYTES)
    if dtype.hasobject:
        raise PredictionError(PICKLE)
    return shape, dtype


def load(file: IO[bytes], size: int, limits: Limits) -> np.ndarray:
    """The array in a file of `size` bytes, once its declared shape has proved harmless."""
    shape, dtype = read_header(file)
    limits.check_shape(*shape)
    declared, present = prod(shape) * dtype.itemsize, size - file.tell()
    if present < declared:
        raise PredictionError(
            f"The array needs {declared:,} bytes, but only {present:,} are there. {CUT_OFF}"
        )
    if present > declared:
        raise PredictionError("The file goes on after its first array. Save one matrix, with one numpy.save.")
    file.seek(0)
    return npy_format.read_array(file, allow_pickle=False, max_header_size=_HEADER_BYTES)
