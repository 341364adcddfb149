"""NumPy's .npy and .npz, and SciPy's sparse matrices in the latter."""

import os
import sys
import zipfile
from functools import partial
from math import prod
from typing import IO

import numpy as np
from numpy.lib import format as npy

from ...errors import InputError
from ..expected import Expected
from ..limits import Limits
from ..table import Table
from ..wording import CUT_OFF, PICKLE
from .archives import real_members
from .arrays import from_array
from .bundles import Variable, from_bundle
from .faults import Damaged

_HEADER_BYTES = 100_000  # enough for a record array with a field for each word


def read_npy(file: IO[bytes], expected: Expected) -> Table:
    return from_array(_load(file, file.seek(0, os.SEEK_END), expected.limits), expected)


def read_npz(file: IO[bytes], expected: Expected) -> Table:
    with zipfile.ZipFile(file) as archive:
        members = real_members(archive)
        expected.limits.check_arrays(len(members))
        expected.limits.check_bytes(sum(member.file_size for member in members), "Unpacked, the file")

        def load(member: zipfile.ZipInfo) -> np.ndarray:
            with archive.open(member) as stream:
                return _load(stream, member.file_size, expected.limits)

        variables = {}
        for member in members:
            with archive.open(member) as stream:
                shape, _ = _read_header(stream)
            variables[member.filename.removesuffix(".npy")] = Variable(shape, partial(load, member))
        if not {"format", "shape", "data"} <= variables.keys():
            return from_bundle(variables, expected)
        for variable in variables.values():
            variable.load()  # checks the declared sizes, which SciPy would trust
    from scipy.sparse import load_npz

    file.seek(0)
    return from_array(load_npz(file), expected)


def _read_header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    file.seek(0)
    parse = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = parse(file, max_header_size=_HEADER_BYTES)
    if dtype.hasobject:
        raise InputError(PICKLE)
    return shape, dtype


def _load(file: IO[bytes], size: int, limits: Limits) -> np.ndarray:
    """The array in a file of `size` bytes, once its declared shape has proved harmless."""
    shape, dtype = _read_header(file)
    limits.check_shape(*shape, value_bytes=max(dtype.itemsize, 4))
    declared, present = prod(shape) * dtype.itemsize, size - file.tell()
    if present < declared:
        raise InputError(f"The array needs {declared:,} bytes, but only {present:,} are there. {CUT_OFF}")
    if present > declared:
        raise InputError("The file goes on after its first array. Save one matrix, with one numpy.save.")
    file.seek(0)
    array = npy.read_array(file, allow_pickle=False, max_header_size=_HEADER_BYTES)
    # NumPy makes texts of any numbers, and Python then fails on those that are no characters.
    for part in [array[name] for name in dtype.names] if dtype.names else [array]:
        codes = np.frombuffer(part.tobytes(), part.dtype.byteorder + "u4") if part.dtype.kind == "U" else 0
        if np.max(codes, initial=0) > sys.maxunicode:
            raise Damaged
    return array
