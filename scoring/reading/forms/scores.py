"""The last step for any scores: official order, a float type that keeps their order, and 0/1 matrices."""

from collections.abc import Iterable

import numpy as np

from ...benchmarks.model import Catalog, Indices
from ...errors import PredictionError
from ...predictions import TOP, Kind, Predictions
from ..matching import Place
from ..wording import count, plural, quote, some


def as_floats(values: np.ndarray) -> np.ndarray:
    """float32 or float64, never making two different scores equal."""
    if values.dtype in (np.float32, np.float64):
        return values
    if np.can_cast(values.dtype, np.float32):
        return values.astype(np.float32)
    floats = values.astype(np.float64)
    if values.dtype.kind == "f":
        exact = bool((floats == values).all())
    else:
        exact = max(-floats.min(), floats.max()) < 2**53
    if exact:
        return floats
    # Scores are only ever compared, so their ranks say the same.
    ranks = np.unique(values, return_inverse=True)[1].reshape(values.shape) + 2.0
    return np.where(values == -np.inf, -np.inf, ranks)


def finish(
    catalog: Catalog,
    values: np.ndarray,
    rows: Indices | None,
    columns: Indices | None,
    notices: tuple[str, ...],
    place: Place,
) -> Predictions:
    """`values` is images × words; `rows` and `columns` are their official indices, None if in order."""
    ranked = not is_zero_one(values)
    if not ranked:
        _check_five_ones(values, catalog.label, place)
        values = np.where(values == 1, np.float32(1), np.float32(-np.inf))
        notices += (f"All scores are 0 or 1, so the ones were taken as each image's {catalog.label} list.",)
    if values.shape[1] < len(catalog.columns):
        notices += (reduced_vocabulary(catalog, np.arange(0) if columns is None else columns),)
    arranged = _arrange(values, rows, columns, len(catalog.columns))
    return Predictions(catalog, arranged, Kind.SCORES if ranked else Kind.SETS, notices)


def reduced_vocabulary(catalog: Catalog, columns: Indices) -> str:
    given = np.sort(columns)
    name = next((f" (the {name} ones)" for name, each in catalog.subsets if np.array_equal(each, given)), "")
    return (
        f"Reduced vocabulary: the file scores {len(given):,} of the "
        f"{count(len(catalog.columns), catalog.label)}{name}. The others are never assigned."
    )


def not_numbers(cells: Iterable[tuple[str, str]], total: int) -> str:
    """The refusal of cells that hold no score, given as their text and place."""
    examples = (f"{quote(text) if text else 'empty'} ({place})" for text, place in cells)
    return (
        f"{count(total, 'cell')} without a number: {some(examples, total)}. "
        "Give every cell a score, all with the same decimal mark, or -inf to leave a pair out."
    )


def is_zero_one(values: np.ndarray) -> bool:
    parts = (values[:1], values)  # the first row nearly always settles it
    return all(((part == 0) | (part == 1)).all() for part in parts)


def _check_five_ones(values: np.ndarray, noun: str, place: Place) -> None:
    ones = np.count_nonzero(values, axis=1)
    if len(crowded := np.flatnonzero(ones > TOP)):
        examples = (f"{place(row)} has {ones[row]}" for row in map(int, crowded))
        raise PredictionError(
            f"This 0/1 matrix has more than five ones for {count(len(crowded), 'image')}: "
            f"{some(examples, len(crowded))}. Nothing says which five {plural(noun)} are best: "
            "keep five ones for each image, or give the scores from before the threshold."
        )


def _arrange(values: np.ndarray, rows: Indices | None, columns: Indices | None, width: int) -> np.ndarray:
    if rows is not None and np.array_equal(rows, np.arange(len(values))):
        rows = None
    if columns is not None and np.array_equal(columns, np.arange(width)):
        columns = None
    if rows is None and columns is None:
        return values
    sources = np.zeros(width, dtype=np.intp)
    given = np.arange(width) if columns is None else columns
    sources[given] = np.arange(len(given))
    left_out = np.setdiff1d(np.arange(width), given, assume_unique=True)
    scores = np.empty((len(values), width), dtype=values.dtype)
    step = 1 + 65_536 // width  # blocks that stay in the cache
    for start in range(0, len(values), step):
        block = values[start : start + step].take(sources, axis=1)
        block[:, left_out] = -np.inf
        scores[slice(start, start + step) if rows is None else rows[start : start + step]] = block
    return scores
