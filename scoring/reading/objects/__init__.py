"""Predictions that are already Python objects, be they the caller's or a container's."""

from collections.abc import Mapping

import numpy as np

from ...errors import PredictionError
from ..expected import Expected
from ..forms import Form
from .arrays import from_array, from_sparse


def from_object(source: object, expected: Expected) -> Form:
    if type(source).__module__.startswith("pandas"):
        from .frames import from_frame

        return from_frame(source, expected)
    if hasattr(source, "to_pandas"):  # Arrow, polars and xarray, whose names an array would lose
        return from_object(source.to_pandas(), expected)
    if hasattr(source, "toarray"):
        return from_sparse(source, expected)
    if isinstance(source, Mapping | list | tuple):
        from .nested import from_members

        members = source.items() if isinstance(source, Mapping) else ((None, item) for item in source)
        return from_members(members, expected)
    if isinstance(source, np.ma.MaskedArray) and np.ma.is_masked(source):
        raise PredictionError("The array has masked cells. Fill them: array.filled(-numpy.inf).")
    try:
        array = np.asarray(source)
    except (TypeError, RuntimeError) as error:
        raise PredictionError(
            "NumPy cannot read this array. For a PyTorch tensor, pass tensor.detach().float().cpu()."
        ) from error
    return from_array(array, expected, images_first=True)
