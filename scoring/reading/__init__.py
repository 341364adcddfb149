"""Reading users' files: bytes become a table, and a table becomes predictions or labels.

`containers` makes the table, whatever the format. `listings` and `matrix` find out which form it has, and
`fitting` matches that to a benchmark. `labels` reads a benchmark's own files from the same tables.
A file with one possible reading is read, and one with two is refused.
"""

import importlib
import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ..benchmarks.model import Catalog
from ..errors import InputError, PredictionError, UnclearEdition
from ..predictions import Predictions
from .containers import read_table
from .containers.objects import from_object
from .expected import expect
from .fitting import fit_listing, fit_matrix
from .listings import Listing, find_listing
from .matching import Findings
from .matrix import find_matrix
from .names import names_of
from .table import Table

__all__ = ["nearly_fitting", "read_predictions", "warm_up"]

_HEAVY = ("pandas", "pyarrow.compute", "pyarrow.parquet", "scipy.io", "h5py", "python_calamine")


def read_predictions(
    source: object, *catalogs: Catalog, positions: Catalog | None = None, memory: int | None = None
) -> Predictions:
    """Read a path, an array, a DataFrame or a dict, for the one of the catalogs that it fits.

    `positions` is the catalog under which a stored file was first read. Rows and columns without names
    keep the meaning that they had there. A file that would need more than `memory` bytes is refused.

    Raises `UnclearEdition` if it fits several catalogs, and the nearest one's `PredictionError` if none.
    """
    expected = expect(*dict.fromkeys((*catalogs, positions or catalogs[0])), memory=memory)
    try:
        if isinstance(source, str | os.PathLike):
            with Path(source).open("rb") as file:
                table, containers = read_table(file, expected)
        else:
            table, containers = from_object(source, expected), []
        listing = find_listing(table, expected)
    except InputError as error:
        raise PredictionError(*error.problems) from error.__cause__
    predictions = _fit_one(table, listing, catalogs, positions)
    form, *notices = predictions.notices
    origin = f", from {' in '.join(containers)}" if containers else ""
    return replace(predictions, notices=(f"Read as {form}{origin}.", *notices, *table.notices))


def nearly_fitting(predictions: Predictions, catalogs: Iterable[Catalog]) -> list[Catalog]:
    """The other editions that a matrix without ids could be meant for, had it lost or gained a few rows."""
    own = predictions.catalog
    widths = {width for _, width in expect(own).shapes}
    return [
        other
        for other in catalogs
        if predictions.nameless_rows
        and other is not own
        and abs(len(other.images) - len(own.images)) <= max(2, len(other.images) // 50)
        and (not predictions.nameless_columns or any(width in widths for _, width in expect(other).shapes))
    ]


def warm_up() -> None:
    """Import the libraries that containers need, so that a worker's first job does not wait for them."""
    for library in _HEAVY:
        importlib.import_module(library)


def _fit_one(
    table: Table, listing: Listing | None, catalogs: tuple[Catalog, ...], positions: Catalog | None
) -> Predictions:
    fitting: list[Predictions] = []
    with_other_images: list[Predictions] = []
    refusals, cut_short = [], False
    for catalog in catalogs:
        findings, matrix = Findings(table.problems), None
        try:
            if listing is not None:
                predictions = fit_listing(listing, catalog, positions or catalog, findings)
            else:
                matrix = find_matrix(table, expect(positions or catalog))
                predictions = fit_matrix(matrix, catalog, positions or catalog, findings)
        except InputError as error:
            refusals.append((findings.distance, error.problems))
            numbers_are_ids = matrix and names_of(catalog)[0].share_known(matrix.row_numbers) == 1
            cut_short |= bool(numbers_are_ids) and len(error.problems) == 1
        else:
            (with_other_images if findings.notices else fitting).append(predictions)
    fitting = fitting or with_other_images
    if not fitting:
        raise PredictionError(*min(refusals, key=lambda refusal: refusal[0])[1])
    if len(fitting) > 1:
        raise UnclearEdition("The file fits more than one edition of this benchmark. Choose the edition.")
    if cut_short and fitting[0].nameless_rows:
        raise UnclearEdition(
            "The first column could be row numbers, which fit one edition of this benchmark, or the ids "
            "of another edition with the last images cut off. Choose the edition."
        )
    return fitting[0]
