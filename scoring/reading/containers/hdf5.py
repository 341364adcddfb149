"""HDF5, which MATLAB's .mat v7.3 is too."""

from collections.abc import Iterator
from functools import partial
from math import prod
from typing import IO, Any

import numpy as np

from ...errors import InputError
from ..expected import Expected
from ..limits import Limits
from ..numbers import to_text
from ..table import Table
from ..wording import OCTAVE
from .bundles import Variable, from_bundle
from .faults import Damaged
from .mat5 import OBJECTS

_DEEPEST = 20  # groups and cells may hold themselves


def read(file: IO[bytes], expected: Expected) -> Table:
    import h5py

    with h5py.File(file, "r") as root:
        variables: dict[str, Variable] = {}
        for name, variable in _variables(root, "", expected.limits):
            variables[name] = variable
            expected.limits.check_arrays(len(variables))
        return from_bundle(variables, expected)


def _variables(item: Any, path: str, limits: Limits) -> Iterator[tuple[str, Variable]]:
    import h5py

    attributes = item.attrs
    if path.count("/") > _DEEPEST:
        raise Damaged
    if "OCTAVE_NEW_FORMAT" in attributes and item["type"][()] in (b"cell", b"string", b"sq_string"):
        raise InputError(OCTAVE)
    if "MATLAB_object_decode" in attributes:
        raise InputError(OBJECTS)
    if "pandas_type" in attributes:
        raise InputError("This is pandas' own HDF5 layout. Use to_parquet or to_csv instead.")
    prefix = path and f"{path}/"
    for name in attributes:  # ids and words are often kept there
        if not to_text(name).startswith("MATLAB") and len(shape := attributes.get_id(name).shape or ()) == 1:
            yield prefix + to_text(name), Variable(shape, partial(attributes.get, name))
    if "MATLAB_sparse" in attributes:
        shape = int(attributes["MATLAB_sparse"]), len(item["jc"]) - 1
        yield path, Variable(shape, partial(_sparse, item, shape, limits))
    elif isinstance(item, h5py.Group):
        if path:
            yield path, Variable.of(np.empty(()))  # counts towards the limit
        for name in item:
            # Links may lead to other files, and names with # are MATLAB's own.
            if not to_text(name).startswith("#") and isinstance(item.get(name, getlink=True), h5py.HardLink):
                yield from _variables(item[name], prefix + to_text(name), limits)
    elif isinstance(item, h5py.Dataset) and item.shape:
        shape = item.shape[::-1] if "MATLAB_class" in attributes else item.shape
        if h5py.check_dtype(ref=item.dtype) and item.size == 1:
            yield path, Variable.of(_load(item, limits))  # only its content tells a lone cell's shape
        else:
            yield path, Variable(shape[:1] if _is_text(item) else shape, partial(_load, item, limits))


def _is_text(dataset: Any) -> bool:
    return to_text(dataset.attrs.get("MATLAB_class")) == "char"


def _load(dataset: Any, limits: Limits, depth: int = 0) -> np.ndarray:
    """An array of numbers or texts. A cell that holds one thing stands for that thing."""
    import h5py

    if depth > _DEEPEST or not isinstance(dataset, h5py.Dataset):
        raise InputError(OBJECTS)
    values = _values(dataset, limits)
    if "MATLAB_empty" in dataset.attrs:
        return np.array([""])
    if _is_text(dataset):
        rows = np.atleast_2d(values).astype("<u2")
        return np.array([row.tobytes().decode("utf-16-le", errors="replace") for row in rows])
    if not h5py.check_dtype(ref=dataset.dtype):
        return values
    limits.check_names(values.size)
    cells = []
    for reference in values.ravel():
        cells.append(_load(dataset.file[reference], limits, depth + 1))
        if values.size > 1 and cells[-1].size != 1:
            raise InputError(OBJECTS)
    return cells[0] if len(cells) == 1 else np.array([cell.item() for cell in cells]).reshape(values.shape)


def _values(dataset: Any, limits: Limits) -> np.ndarray:
    if dataset.external or dataset.is_virtual:
        raise InputError("The file refers to data in other files. Save the arrays in the file itself.")
    for shape in (dataset.shape or (), dataset.chunks or ()):
        limits.check_shape(*shape, value_bytes=dataset.dtype.itemsize)
        limits.check_bytes(prod(shape) * dataset.dtype.itemsize, "Unpacked, the file")
    if dataset.size and not dataset.id.get_storage_size():
        raise InputError("The file declares an array but holds no values. Was it closed after writing?")
    values = np.asarray(dataset[()])
    return values.T if "MATLAB_class" in dataset.attrs else values


def _sparse(group: Any, shape: tuple[int, int], limits: Limits) -> Any:
    from scipy.sparse import csc_array

    data, rows, starts = (_values(group[name], limits).ravel() for name in ("data", "ir", "jc"))
    return csc_array((data, rows.astype(np.int64), starts.astype(np.int64)), shape)
