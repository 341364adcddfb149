"""HDF5, which MATLAB's .mat v7.3 is too."""

from functools import partial
from math import prod
from typing import IO, Any

import numpy as np

from ...errors import PredictionError
from ..expected import Expected
from ..forms import Form
from ..objects.arrays import densify
from ..objects.bundles import Variable, from_bundle
from .mat5 import OBJECTS
from .refused import OCTAVE

NAME = "an HDF5 or .mat v7.3 file"
_SIGNATURE = b"\x89HDF\r\n\x1a\n"


def matches(head: bytes, file: IO[bytes]) -> bool:
    return head.startswith((_SIGNATURE, b"MATLAB 7.3")) or head.startswith(_SIGNATURE, 512)


def read(file: IO[bytes], expected: Expected) -> Form:
    import h5py

    variables: dict[str, Variable] = {}

    def add_attributes(item: Any, prefix: str) -> None:
        """Ids and words are often kept there."""
        for name in item.attrs:
            if not name.startswith("MATLAB") and len(shape := item.attrs.get_id(name).shape or ()) == 1:
                variables[prefix + name] = Variable(shape, partial(item.attrs.get, name))

    def visit(group: h5py.Group, prefix: str) -> None:
        for name in group:
            expected.limits.check_arrays(len(variables))
            # Links may lead to other files, and names with # are MATLAB's own.
            if name.startswith("#") or not isinstance(group.get(name, getlink=True), h5py.HardLink):
                continue
            item = group[name]
            add_attributes(item, f"{prefix}{name}/")
            if "OCTAVE_NEW_FORMAT" in item.attrs and item["type"][()] in (b"cell", b"string", b"sq_string"):
                raise PredictionError(OCTAVE)
            if "MATLAB_object_decode" in item.attrs:
                raise PredictionError(OBJECTS)
            if "pandas_type" in item.attrs:
                raise PredictionError("This is pandas' own HDF5 layout. Use to_parquet or to_csv instead.")
            if "MATLAB_sparse" in item.attrs:
                shape = int(item.attrs["MATLAB_sparse"]), len(item["jc"]) - 1
                variables[prefix + name] = Variable(shape, partial(_sparse, item, shape, expected))
            elif isinstance(item, h5py.Group):
                variables[prefix + name] = Variable((), lambda: np.empty(0))  # counts towards the limit
                visit(item, f"{prefix}{name}/")
            elif isinstance(item, h5py.Dataset) and item.shape:
                shape = item.shape[::-1] if "MATLAB_class" in item.attrs else item.shape
                variables[prefix + name] = Variable(
                    shape[:1] if _is_text(item) else shape, partial(_load, item, expected)
                )

    with h5py.File(file, "r") as root:
        add_attributes(root, "")
        visit(root, "")
        return from_bundle(variables, expected)


def _is_text(dataset: Any) -> bool:
    return "MATLAB_class" in dataset.attrs and dataset.attrs["MATLAB_class"] in (b"char", "char")


def _load(dataset: Any, expected: Expected) -> np.ndarray:
    import h5py

    values = _values(dataset, expected)
    if h5py.check_dtype(ref=dataset.dtype):  # a cell array
        expected.limits.check_names(values.size)
        cells = [dataset.file[reference] for reference in values.ravel()]
        items = [(_texts if _is_text(cell) else np.ravel)(_values(cell, expected))[0] for cell in cells]
        return np.array(items).reshape(values.shape)
    return _texts(values) if _is_text(dataset) else values


def _values(dataset: Any, expected: Expected) -> np.ndarray:
    if dataset.external or dataset.is_virtual:
        raise PredictionError("The file refers to data in other files. Save the scores in the file itself.")
    for shape in (dataset.shape, dataset.chunks or ()):
        expected.limits.check_shape(*shape)
        expected.limits.check_bytes(prod(shape) * dataset.dtype.itemsize, "Unpacked, the file")
    if dataset.size and not dataset.id.get_storage_size():
        raise PredictionError(
            "The file declares an array but holds no values for it. Was it closed after writing?"
        )
    return dataset[()].T if "MATLAB_class" in dataset.attrs else dataset[()]


def _texts(characters: np.ndarray) -> np.ndarray:
    return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in characters])


def _sparse(group: Any, shape: tuple[int, int], expected: Expected) -> np.ndarray:
    from scipy.sparse import csc_array

    expected.limits.check_shape(*shape)
    data, rows, starts = (_values(group[name], expected).ravel() for name in ("data", "ir", "jc"))
    return densify(csc_array((data, rows.astype(np.int64), starts.astype(np.int64)), shape), expected)
