"""Dense and sparse arrays, and columns of plain cells."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...errors import InputError
from ..expected import Expected
from ..headings import heads_ids
from ..numbers import to_number, to_text
from ..table import SAMPLE_ROWS, Column, Table
from ..wording import EXAMPLES

Cells = Any
"""One column: a list, an array or a pandas Series."""


def from_array(array: Any, expected: Expected) -> Table:
    if hasattr(array, "toarray"):
        return _from_sparse(array, expected)
    if array.ndim > 2:
        array = array.squeeze()
    if array.ndim != (1 if array.dtype.names else 2) or not array.size:
        raise InputError(f"The array has the shape {array.shape}. Give a matrix with a row for each image.")
    if array.dtype.names:
        return from_columns([(name, array[name]) for name in array.dtype.names], expected)
    if array.dtype.kind in "biuf":
        return Table(array)
    if array.dtype.kind not in "USO":
        raise InputError(f"The array holds {array.dtype.name} values. Give real numbers.")
    return from_columns([(None, column) for column in array.T], expected)


def _from_sparse(sparse: Any, expected: Expected) -> Table:
    expected.limits.check_shape(*sparse.shape, value_bytes=0)
    if hasattr(sparse, "check_format"):
        sparse.check_format(full_check=True)  # SciPy follows damaged indices out of bounds
    sparse = sparse.tocsr(copy=True)
    sparse.sum_duplicates()
    if sparse.ndim == 2 and np.isin(sparse.data, (0, 1)).all():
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


def from_columns(columns: Sequence[tuple[str | None, Cells]], expected: Expected) -> Table:
    """Each column comes with its heading, or with None if the source has no headings."""
    texts, numeric, bad_cells = {}, [], {}
    for at, (heading, cells) in enumerate(columns):
        if holds_text(heading, cells, expected):
            texts[at] = text_column(cells, heading or "")
            expected.limits.check_names(len(texts[at].texts))
            continue
        numeric.append(values := to_numbers(cells))
        if len(bad_cells) < EXAMPLES and _kind(cells) not in "biuf":
            rows = np.flatnonzero(np.isnan(values))[:EXAMPLES].tolist()
            bad_cells |= {(row, at): to_text(np.asarray(cells, object)[row]) for row in rows}
    numbers = np.stack(numeric).T if numeric else np.empty((len(columns[0][1]), 0))
    header = [heading for at, (heading, _) in enumerate(columns) if at not in texts and heading is not None]
    return Table(numbers, texts, header or None, bad_cells=bad_cells, images_first=True)


def holds_text(heading: str | None, cells: Cells, expected: Expected) -> bool:
    if _kind(cells) in "bf":
        return False
    if (
        heading
        and heads_ids(heading)
        and heading not in expected.words
        and len(cells) <= expected.limits.names
    ):
        return True
    return expected.is_text_column(heading or "", text_column(head(cells)).cells())


def head(cells: Cells) -> Cells:
    return cells.iloc[:SAMPLE_ROWS] if hasattr(cells, "iloc") else cells[:SAMPLE_ROWS]


def text_column(cells: Cells, heading: str = "") -> Column:
    if not hasattr(cells, "factorize"):
        return Column.of(map(to_text, cells.tolist() if isinstance(cells, np.ndarray) else cells), heading)
    codes, distinct = cells.factorize()
    texts = list(map(to_text, distinct.tolist())) + [""] * bool((codes < 0).any())
    return Column(texts, codes % len(texts), heading)  # pandas gives a missing cell the code −1


def to_numbers(cells: Cells) -> np.ndarray:
    """NaN where a cell is no number."""
    if _kind(cells) in "biuf":
        plain = isinstance(cells.dtype, np.dtype)
        return np.asarray(cells) if plain else cells.to_numpy(np.float64, na_value=np.nan)
    try:
        return np.fromiter(cells, np.float64, len(cells))
    except (TypeError, ValueError, OverflowError):
        return np.array([to_number(to_text(cell)) for cell in cells], np.float64)


def _kind(cells: Cells) -> str:
    return getattr(getattr(cells, "dtype", None), "kind", "O")
