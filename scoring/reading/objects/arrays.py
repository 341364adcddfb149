"""Dense and sparse arrays."""

from typing import Any

import numpy as np

from ...errors import PredictionError
from ..expected import Expected
from ..forms import Form, Remarked
from ..forms.grid import Grid
from ..forms.matrix import Matrix


def from_array(array: np.ndarray, expected: Expected, *, images_first: bool = False) -> Form:
    if array.ndim > 2:
        array = array.squeeze()
    if array.ndim != (1 if array.dtype.names else 2) or not array.size:
        raise PredictionError(
            f"The array has the shape {array.shape}. Give a matrix with a row for each test image: "
            f"{expected.limits.images} × {expected.limits.columns}."
        )
    if array.dtype.kind in "biuf":
        return Matrix(Grid(array, images_first=images_first))
    if array.dtype.kind not in "USO" and not array.dtype.names:
        raise PredictionError(f"The array holds {array.dtype.name} values. Give real numbers as scores.")
    import pandas as pd

    from .frames import from_frame

    return from_frame(pd.DataFrame(array.astype(str) if array.dtype.kind == "S" else array), expected)


def from_sparse(sparse: Any, expected: Expected) -> Form:
    notice = "The matrix is sparse; the entries that it does not store score 0."
    return Remarked(from_array(densify(sparse, expected), expected), (notice,))


def densify(sparse: Any, expected: Expected) -> np.ndarray:
    expected.limits.check_shape(*sparse.shape)
    if hasattr(sparse, "check_format"):
        sparse.check_format(full_check=True)  # SciPy follows damaged indices out of bounds
    dense = sparse.toarray()
    if 2 * sparse.nnz < dense.size and dense.min() < 0:
        raise PredictionError(
            "The sparse matrix has negative scores, so its empty entries could mean 0, which beats them, or "
            "“left out”. Save a full matrix, with -inf for the pairs left out."
        )
    return dense
