"""Dicts and lists, as JSON and Python's users arrange them."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from ...errors import PredictionError
from ..expected import Expected
from ..forms import Form
from ..forms.grid import Grid, Margin
from ..forms.margins import is_id_heading
from ..forms.matrix import Matrix
from ..forms.roles import refuse_ranks
from ..forms.triples import Triples
from ..forms.word_lists import from_cells
from ..limits import TRIPLE_COLUMNS
from ..matching import numbers_for_words
from ..wording import quote
from .arrays import from_array
from .bundles import Variable, from_bundle
from .compact import Scores, compact, expand, is_collection, is_empty
from .fields import is_row_numbers, long_lists

Members = Iterable[tuple[Any, Any]]
"""An object's keys and values; a list's keys are None."""

_SHAPES = 'Write {"image id": ["word", …], …} or {"image id": {"word": score, …}, …}.'


def from_members(members: Members, expected: Expected) -> Form:
    keys: list[Any] = []
    values: list[Any] = []
    shared: dict[tuple[Any, ...], tuple[str, ...]] = {}
    for key, value in members:
        keys.append(key if key is None else str(key))
        values.append(compact(value, shared, expected.words))
        expected.limits.check_shape(len(keys))
    if not keys:
        raise PredictionError("The file is empty: it has no predictions.")
    filled = [value for value in values if is_collection(value) and len(value)]
    if filled and all(isinstance(value, Scores) or is_empty(value) for value in values):
        return _from_scores(keys, values, expected)
    if keys[0] is None:
        return _from_items(values, expected)
    unknown = expected.images.share_known(keys) <= 0.5
    if unknown and (len(keys) < len(expected.images) or expected.words.share_known(keys) > 0.5):
        return _from_fields(dict(zip(keys, values, strict=True)), expected)
    if all(isinstance(value, Mapping) for value in values):
        return _from_frame(_numbered(_table(values, expected, keys)), expected)
    lists = [_cells(key, value) for key, value in zip(keys, values, strict=True)]
    return from_cells(keys, lists, _entry, expected)


def _from_scores(keys: list[Any], rows: list[Any], expected: Expected) -> Form:
    rows = [row if isinstance(row, Scores) else Scores((), np.empty(0)) for row in rows]
    first = rows[0]
    if keys[0] is not None and first.names:
        refuse_ranks([value for row in rows[:5] for value in row.values.tolist()])
    if all(row.names == first.names and len(row) == len(first) for row in rows):
        if keys[0] is None and first.names is None:
            return from_array(np.stack([row.values for row in rows]), expected)
        # A table reads any id column or row numbers among the scores.
        return _from_table(keys, rows, expected)
    if keys[0] is None or any(row.names is None for row in rows):
        odd = next(at for at, row in enumerate(rows) if len(row) != len(first) or row.names != first.names)
        if keys[0] is None and first.names and rows[odd].names and set(first.names) == set(rows[odd].names):
            return _from_items(rows, expected)
        whole = all((row.values == np.floor(row.values)).all() and len(row) <= 20 for row in rows)
        raise PredictionError(
            f"Entry {odd + 1} has {len(rows[odd]):,} values, unlike entry 1, which has {len(first):,}. "
            + (numbers_for_words(expected.words.noun) if whole else "Give every entry the same fields.")
        )
    by_word = expected.words.share_known(keys) > expected.images.share_known(keys)
    if not by_word and len(set(keys)) < len(keys):
        raise PredictionError(
            f"The image {quote(Counter(keys).most_common(1)[0][0])} is repeated. Give it once."
        )
    triples = Triples()
    for at, (key, row) in enumerate(zip(keys, rows, strict=True)):
        outer = [key], np.zeros(len(row), dtype=np.intp)
        inner = row.names, np.arange(len(row))
        images, words = (inner, outer) if by_word else (outer, inner)
        triples.add(images, words, row.values, partial(_entry_of, at))
    return triples


def _from_table(keys: list[Any], rows: list[Scores], expected: Expected) -> Form:
    import pandas as pd

    values = np.stack([row.values for row in rows])
    frame = pd.DataFrame(values, None if keys[0] is None else keys, rows[0].names, copy=False)
    if keys[0] is None:
        return _from_frame(frame, expected)
    if any(is_id_heading(key) and not expected.knows(key) for key in (keys[0], keys[-1])):
        return _from_frame(_numbered(frame.T), expected)
    return Matrix(Grid(values, rows[0].names, (Margin(keys),), _entry, lambda at: f"value {at + 1}"))


def _from_items(items: list[Any], expected: Expected) -> Form:
    """A list of records or of rows."""
    if all(isinstance(item, Mapping) and len(item) == 1 for item in items):
        return from_members((member for item in items for member in item.items()), expected)
    if not all(is_collection(item) for item in items):
        raise PredictionError(_SHAPES)
    return _from_frame(_table([expand(item) for item in items], expected), expected)


def _table(rows: Any, expected: Expected, index: Any = None, columns: Any = None) -> Any:
    import pandas as pd

    _check_padded(rows, expected)
    return pd.DataFrame(rows, index, columns)


def _check_padded(lines: Collection[Any], expected: Expected) -> None:
    """pandas fills uneven rows or columns up to a rectangle, which can be far larger than the file."""
    keys = {key for line in lines if isinstance(line, Mapping) for key in line}
    length = max([len(keys), *(len(line) for line in lines if is_collection(line))])
    if min(len(lines), length) > TRIPLE_COLUMNS:
        expected.limits.check_shape(len(lines), length)


def _from_fields(fields: dict[str, Any], expected: Expected) -> Form:
    """An object whose keys are no images: pandas' layouts, named arrays, or a wrapper."""
    import pandas as pd

    parts = {key: expand(value) for key, value in fields.items() if is_collection(value)}
    parts.pop("schema", None)
    least = min(len(expected.images), len(expected.words), 20)
    large = {key: part for key, part in parts.items() if len(part) >= least}
    if {"columns", "data"} <= parts.keys() and large.keys() <= {"columns", "data", "index"}:
        return _from_frame(_table(parts["data"], expected, parts.get("index"), parts["columns"]), expected)
    lists = dict(long_lists(parts, least, expected))
    rows = (compact(part[0], {}, expected.words) for part in lists.values())
    if len(lists) > 1 and any(isinstance(row, Scores) and row.names is None for row in rows):
        return from_bundle({key: Variable.of(np.array(part)) for key, part in lists.items()}, expected)
    if not large:
        raise PredictionError(_SHAPES)
    if len(large) == 1:
        (part,) = large.values()
        return from_members(
            part.items() if isinstance(part, Mapping) else ((None, item) for item in part), expected
        )
    _check_padded(large.values(), expected)
    return _from_frame(_numbered(pd.DataFrame(large)), expected)


def _numbered(frame: Any) -> Any:
    """JSON has turned a DataFrame's row numbers into text."""
    return frame.reset_index(drop=True) if is_row_numbers(list(frame.index)) else frame


def _from_frame(frame: Any, expected: Expected) -> Form:
    from .frames import from_frame

    return from_frame(frame, expected)


def _cells(key: str, value: Any) -> list[str]:
    value = expand(value)
    cells = [value] if isinstance(value, str) else [] if value is None or is_empty(value) else value
    if not isinstance(cells, list | tuple) or any(is_collection(cell) for cell in cells):
        raise PredictionError(
            f"The entry for {quote(key)} is neither a list of words nor all numbers. {_SHAPES}"
        )
    return [str(cell) for cell in cells if cell is not None]


def _entry(at: int) -> str:
    return f"entry {at + 1}"


def _entry_of(at: int, value: int) -> str:
    return f"entry {at + 1}, value {value + 1}"
