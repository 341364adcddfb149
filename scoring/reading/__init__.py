"""The one path by which predictions are read: container → form → fit to a catalog."""

import importlib
import os
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..benchmark import Catalog
from ..errors import PredictionError, UnclearEdition
from ..predictions import Predictions
from .arrays import from_array
from .expected import Expected, expect
from .forms import Form
from .forms.grid import Grid, Margin
from .forms.matrix import Matrix
from .forms.word_lists import WordLists, split_words

__all__ = ["read_predictions", "warm_up"]


def read_predictions(source: object, *catalogs: Catalog) -> Predictions:
    """Read a path, an array or a DataFrame, for the one of the catalogs that it fits."""
    form = _parse(source, expect(*catalogs))
    fitting, refusals = [], []
    for catalog in catalogs:
        try:
            fitting.append(form.fit(catalog))
        except PredictionError as refusal:
            refusals.append(refusal)
    if len(fitting) > 1:
        raise UnclearEdition("The file fits more than one edition of this benchmark. Choose the edition.")
    if not fitting:
        raise PredictionError(*min(refusals, key=lambda each: getattr(each, "distance", 0)).problems)
    how, *notices = fitting[0].notices
    return replace(fitting[0], notices=(f"Read as {how}.", *notices))


def warm_up() -> None:
    """Import the libraries that containers need, so that a worker's first job does not wait for them."""
    for library in ("pandas", "pyarrow.compute", "pyarrow.parquet", "scipy.io", "h5py", "python_calamine"):
        importlib.import_module(library)


def _parse(source: object, expected: Expected) -> Form:
    if isinstance(source, str | os.PathLike):
        with Path(source).open("rb") as file:
            is_npy = file.read(6) == b"\x93NUMPY"
        if is_npy:
            return from_array(np.load(source, allow_pickle=False))
        return _parse_csv(source, expected)
    if hasattr(source, "columns"):
        return _from_frame(source)
    return from_array(np.asarray(source), images_first=True)


def _from_frame(frame):  # type: ignore[no-untyped-def]
    text = [name for name in frame.columns if frame[name].dtype.kind not in "biuf"]
    labels = [Margin([str(x) for x in frame.index], frame.index.name or "")]
    labels += [Margin([str(x) for x in frame[name]], str(name)) for name in text]
    frame = frame.drop(columns=text)
    return Matrix(Grid(frame.to_numpy(), [str(name) for name in frame.columns], tuple(labels)))


def _parse_csv(path, expected):  # type: ignore[no-untyped-def]
    import csv
    import gzip

    import pandas as pd

    data = Path(path).read_bytes()
    text = (gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data).decode("utf-8-sig", "replace")
    rows = [row for row in csv.reader(text.splitlines()) if row]
    if not rows:
        raise PredictionError("The file is empty.")

    def numbers(cells):  # type: ignore[no-untyped-def]
        return pd.to_numeric(pd.Series(cells), errors="coerce").notna().mean() > 0.5

    if not numbers(rows[-1]):
        lists = [[word for cell in row[1:] for word in split_words(cell, expected.words)] for row in rows]
        return WordLists([row[0] for row in rows], lists, lambda row: f"line {row + 1}")
    header = None if numbers(rows[0]) and rows[0][0] else rows.pop(0)
    skip = int(not numbers(rows[-1][:1]) or (header is not None and header[0] not in expected.words))
    try:
        values = np.array([row[skip:] for row in rows], dtype=float)
    except ValueError:
        raise PredictionError(
            "Every row needs the same number of scores, and each must be a number."
        ) from None
    labels = (Margin([row[0] for row in rows], header[0] if header else ""),) if skip else ()
    return Matrix(Grid(values, header and header[skip:], labels, tabular=True))
