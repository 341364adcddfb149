"""Arrays, from memory or from a file."""

import numpy as np

from ..errors import PredictionError
from .forms.grid import Grid
from .forms.matrix import Matrix


def from_array(array: np.ndarray, *, images_first: bool = False) -> Matrix:
    if array.dtype.kind not in "biuf":
        raise PredictionError(f"The array holds {array.dtype.name} values. Give real numbers as scores.")
    if array.ndim > 2:
        array = array.squeeze()
    if array.ndim != 2:
        raise PredictionError(
            f"The array has the shape {array.shape}. Give a matrix with a row for each test image."
        )
    return Matrix(Grid(array, images_first=images_first))
