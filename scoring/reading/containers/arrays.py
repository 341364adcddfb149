"""Dense and sparse arrays, and DataFrames whose cells are plain."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import InputError
from ..expected import Expected
from ..numbers import holds_only, to_number, to_text
from ..table import SAMPLE_ROWS, Column, Table
from ..wording import EXAMPLES


def from_array(array: Any, expected: Expected) -> Table:
    if hasattr(array, "toarray"):
        return _from_sparse(array, expected)
    if array.ndim > 2:
        array = array.squeeze()
    if array.ndim != (1 if array.dtype.names else 2) or not array.size:
        raise InputError(f"The array has the shape {array.shape}. Give a matrix with a row for each image.")
    if array.dtype.kind in "biuf":
        return Table(array)
    if array.dtype.kind not in "USO" and not array.dtype.names:
        raise InputError(f"The array holds {array.dtype.name} values. Give real numbers.")
    import pandas as pd

    return from_plain_frame(pd.DataFrame(array.tolist(), columns=array.dtype.names, dtype=object), expected)


def _from_sparse(sparse: Any, expected: Expected) -> Table:
    expected.limits.check_shape(*sparse.shape, value_bytes=0)
    if hasattr(sparse, "check_format"):
        sparse.check_format(full_check=True)  # SciPy follows damaged indices out of bounds
    sparse = sparse.tocsr(copy=True)
    sparse.sum_duplicates()
    if sparse.ndim == 2 and holds_only(sparse, 0, 1):
        return Table(sparse.astype(bool))
    # It can stay sparse if nothing scores below its empty entries, as a word without a column would.
    widest = max((len(catalog.columns) for catalog in expected.catalogs), default=None)
    if sparse.ndim == 2 and widest in sparse.shape and sparse.dtype.kind in "iuf" and sparse.data.min() >= 0:
        table = Table(sparse)
    else:
        expected.limits.check_shape(*sparse.shape, value_bytes=sparse.dtype.itemsize)
        table = from_array(sparse.toarray(), expected)
        if 2 * sparse.nnz < table.numbers.size and table.numbers.min() < 0:
            raise InputError(
                "The sparse matrix has negative scores, so its empty entries could mean 0, which beats them, "
                "or that the pair is left out. Save a full matrix, with -inf for the pairs left out."
            )
    return replace(table, notices=("The matrix is sparse; the entries that it does not store score 0.",))


def from_plain_frame(frame: Any, expected: Expected) -> Table:
    index, header = index_columns(frame, expected), list(map(to_text, frame.columns.get_level_values(-1)))
    if is_numbered := np.array_equal(frame.columns, np.arange(len(header))):
        header = [""] * len(header)
    texts, numeric, dtypes = dict(enumerate(index)), [], list(frame.dtypes)
    for at, (heading, dtype) in enumerate(zip(header, dtypes, strict=True)):
        could_be_text = dtype.kind not in "biuf" or (dtype.kind in "iu" and at in (0, 1, len(header) - 1))
        sample = to_column(frame.iloc[:SAMPLE_ROWS, at]).cells() if could_be_text else []
        if sample and expected.is_text_column(heading, sample):
            texts[len(index) + at] = to_column(frame.iloc[:, at], heading)
        else:
            numeric.append(at)
    scores, bad_cells = frame.iloc[:, numeric] if len(numeric) < len(header) else frame, {}
    kinds = {dtypes[at] for at in numeric}
    if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in kinds):
        numbers = scores.to_numpy(np.result_type(bool, *kinds))
    else:
        numbers = np.stack([to_numbers(cells.to_numpy(object)) for _, cells in scores.items()]).T
        for row, at in np.argwhere(np.isnan(numbers))[:EXAMPLES].tolist():
            bad_cells[row, len(index) + numeric[at]] = str(scores.iat[row, at])
    headings = None if is_numbered else [header[at] for at in numeric]
    return Table(numbers, texts, headings, bad_cells=bad_cells, images_first=True)


def index_columns(frame: Any, expected: Expected) -> list[Column]:
    """A DataFrame's index, unless it merely numbers the rows, or numbers more of them than can be images."""
    index = frame.index
    is_numbers = index.name is None and index.dtype.kind in "iu"
    if is_numbers and (len(index) > expected.limits.names or np.array_equal(index, np.arange(len(index)))):
        return []
    return [to_column(index.get_level_values(level), to_text(name)) for level, name in enumerate(index.names)]


def to_column(cells: Any, heading: str = "") -> Column:
    """From a Series or an Index."""
    if cells.dtype == object:
        return Column.of(map(to_text, cells.to_numpy(na_value=None)), heading)
    codes, distinct = cells.factorize()
    texts = list(map(to_text, distinct.tolist())) + [""] * bool((codes < 0).any())
    return Column(texts, codes % len(texts), heading)  # pandas gives a missing cell the code −1


def to_numbers(cells: Collection[Any]) -> np.ndarray:
    """NaN where a cell is no number."""
    try:
        return np.fromiter(cells, np.float64, len(cells))
    except (TypeError, ValueError, OverflowError):
        return np.array([to_number(to_text(cell)) for cell in cells], np.float64)
