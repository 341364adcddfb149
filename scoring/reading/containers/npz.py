"""NumPy's .npz, and SciPy's sparse matrices in it."""

import zipfile
from functools import partial
from typing import IO

import numpy as np

from ..expected import Expected
from ..forms import Form
from ..objects.arrays import from_sparse
from ..objects.bundles import Variable, from_bundle
from ..zips import member_names, real_members
from . import npy

NAME = "a .npz file"


def matches(head: bytes, file: IO[bytes]) -> bool:
    names = member_names(head, file)
    return bool(names) and all(name.endswith(".npy") for name in names)


def read(file: IO[bytes], expected: Expected) -> Form:
    with zipfile.ZipFile(file) as archive:
        members = real_members(archive)
        expected.limits.check_arrays(len(members))
        expected.limits.check_bytes(sum(member.file_size for member in members), "Unpacked, the file")

        def load(member: zipfile.ZipInfo) -> np.ndarray:
            with archive.open(member) as stream:
                return npy.load(stream, member.file_size, expected.limits)

        variables = {}
        for member in members:
            with archive.open(member) as stream:
                shape, _ = npy.read_header(stream)
            variables[member.filename.removesuffix(".npy")] = Variable(shape, partial(load, member))
        if not {"format", "shape", "data"} <= variables.keys():
            return from_bundle(variables, expected)
        for variable in variables.values():
            variable.load()  # checks the declared sizes, which SciPy would trust
    from scipy.sparse import load_npz

    file.seek(0)
    return from_sparse(load_npz(file), expected)
