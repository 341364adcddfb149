"""The one path by which predictions are read: container → form → fit to a catalog."""

import importlib
import os
from dataclasses import replace
from pathlib import Path

from ..benchmarks.model import Catalog
from ..errors import PredictionError, UnclearEdition
from ..predictions import Predictions
from .containers import read_file
from .expected import expect
from .faults import blaming_the_input
from .forms import Form
from .matching import Misfit
from .objects import from_object

__all__ = ["read_predictions", "warm_up"]

_HEAVY = ("pandas", "pyarrow.compute", "pyarrow.parquet", "scipy.io", "h5py", "python_calamine")


def read_predictions(source: object, *catalogs: Catalog) -> Predictions:
    """Read a path, an array or a DataFrame, for the one of the catalogs that it fits.

    Raises `UnclearEdition` if it fits several, and the nearest one's `PredictionError` if it fits none.
    """
    expected = expect(*catalogs)
    with blaming_the_input("The predictions cannot be read. Give a matrix of numbers, or word lists."):
        if isinstance(source, str | os.PathLike):
            form, containers = read_file(Path(source), expected)
        else:
            form, containers = from_object(source, expected), []
        predictions = _fit_one(form, catalogs)
    how, *notices = predictions.notices
    origin = f", from {' in '.join(reversed(containers))}" if containers else ""
    return replace(predictions, notices=(f"Read as {how}{origin}.", *notices))


def warm_up() -> None:
    """Import the libraries that containers need, so that a worker's first job does not wait for them."""
    for library in _HEAVY:
        importlib.import_module(library)


def _fit_one(form: Form, catalogs: tuple[Catalog, ...]) -> Predictions:
    fitting, misfits = [], []
    for catalog in catalogs:
        try:
            fitting.append(form.fit(catalog))
        except PredictionError as refusal:
            misfits.append(refusal if isinstance(refusal, Misfit) else Misfit(*refusal.problems))
    if not fitting:
        raise PredictionError(*min(misfits, key=lambda misfit: misfit.distance).problems)
    if len(fitting) > 1:
        raise UnclearEdition("The file fits more than one edition of this benchmark. Choose the edition.")
    if any(misfit.numbering_fits for misfit in misfits):
        raise UnclearEdition(
            "The first column could be row numbers, which fit one edition of this benchmark, or the ids "
            "of another edition with the last images cut off. Choose the edition."
        )
    return fitting[0]
