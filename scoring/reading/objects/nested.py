"""Dicts and lists, as JSON and Python's users arrange them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from ...errors import PredictionError
from ..expected import Expected
from ..forms import Form
from ..forms.grid import Grid, Margin
from ..forms.margins import is_id_heading
from ..forms.matrix import Matrix
from ..forms.triples import Triples
from ..forms.word_lists import WordLists, split_words
from ..matching import numbers_for_words
from ..wording import quote
from .arrays import from_array
from .bundles import Variable, from_bundle
from .compact import Scores, compact, expand, is_collection, is_empty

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
        return _from_records(keys, values, expected)
    lists = [_words(key, value, expected) for key, value in zip(keys, values, strict=True)]
    return WordLists(keys, lists, _entry)


def _from_scores(keys: list[Any], rows: list[Any], expected: Expected) -> Form:
    rows = [row if isinstance(row, Scores) else Scores((), np.empty(0)) for row in rows]
    first = rows[0]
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
    import pandas as pd

    if all(isinstance(item, Mapping) and len(item) == 1 for item in items):
        return from_members((member for item in items for member in item.items()), expected)
    if not all(is_collection(item) for item in items):
        raise PredictionError(_SHAPES)
    return _from_frame(pd.DataFrame([expand(item) for item in items]), expected)


def _from_records(keys: list[str], records: list[Any], expected: Expected) -> Form:
    import pandas as pd

    return _from_frame(_numbered(pd.DataFrame(records, keys)), expected)


def _from_fields(fields: dict[str, Any], expected: Expected) -> Form:
    """An object whose keys are no images: pandas' layouts, named arrays, or a wrapper."""
    import pandas as pd

    parts = {key: expand(value) for key, value in fields.items() if is_collection(value)}
    if {"columns", "data"} <= parts.keys():
        return _from_frame(pd.DataFrame(parts["data"], parts.get("index"), parts["columns"]), expected)
    parts.pop("schema", None)
    large = {
        key: part
        for key, part in parts.items()
        if len(part) >= min(len(expected.images), len(expected.words), 20)
    }
    if not large:
        raise PredictionError(_SHAPES)
    if len(large) == 1:
        (part,) = large.values()
        return from_members(
            part.items() if isinstance(part, Mapping) else ((None, item) for item in part), expected
        )
    if any(
        isinstance(part, list) and isinstance(compact(part[0], {}, expected.words), Scores)
        for part in large.values()
    ):
        return from_bundle({key: Variable.of(np.array(part)) for key, part in large.items()}, expected)
    return _from_frame(_numbered(pd.DataFrame(large)), expected)


def _numbered(frame: Any) -> Any:
    """JSON has turned a DataFrame's row numbers into text."""
    default = list(frame.index) == [str(row) for row in range(len(frame))]
    return frame.reset_index(drop=True) if default else frame


def _from_frame(frame: Any, expected: Expected) -> Form:
    from .frames import from_frame

    return from_frame(frame, expected)


def _words(key: str, value: Any, expected: Expected) -> list[str]:
    value = expand(value)
    cells = [value] if isinstance(value, str) else [] if value is None or is_empty(value) else value
    if not isinstance(cells, list | tuple) or any(is_collection(cell) for cell in cells):
        raise PredictionError(
            f"The entry for {quote(key)} is neither a list of words nor all numbers. {_SHAPES}"
        )
    return [word for cell in cells if cell is not None for word in split_words(str(cell), expected.words)]


def _entry(at: int) -> str:
    return f"entry {at + 1}"


def _entry_of(at: int, value: int) -> str:
    return f"entry {at + 1}, value {value + 1}"
