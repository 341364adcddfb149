"""Python objects, be they the caller's or a parser's: DataFrames, and dicts and lists at any depth."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from typing import Any

import numpy as np

from ...errors import InputError
from ..expected import Expected
from ..headings import counts_up, heads_ids
from ..limits import TRIPLE_COLUMNS
from ..numbers import is_number, mostly, to_text
from ..table import SAMPLE_ROWS, Column, Table, table_of_lists
from ..wording import quote, some
from .arrays import Cells, from_array, from_columns, head, text_column, to_numbers
from .bundles import Variable, from_bundle

Columns = list[tuple[str | None, Cells]]
_SHAPES = 'Write {"image id": ["word", …], …} or {"image id": {"word": score, …}, …}.'


def from_object(source: Any, expected: Expected) -> Table:
    if type(source).__module__.startswith("pandas"):
        return from_frame(source, expected)
    if hasattr(source, "to_pandas"):  # Arrow, polars and xarray, whose names an array would lose
        return from_frame(source.to_pandas(), expected)
    if isinstance(source, Mapping | list | tuple) and not hasattr(source, "toarray"):
        return from_nested(source, expected)
    if np.ma.is_masked(source):
        raise InputError("The array has masked cells. Fill them: array.filled(-numpy.inf).")
    array = source if hasattr(source, "toarray") else np.asarray(source)
    return replace(from_array(array, expected), images_first=True)


def from_frame(source: Any, expected: Expected) -> Table:
    frame = source.to_frame() if source.ndim == 1 else source
    if frame.empty:
        raise InputError("The table is empty.")
    index = frame.index
    is_default = index.name is None and index.dtype.kind in "iu" and np.array_equal(index, range(len(index)))
    levels = () if is_default else enumerate(index.names)
    columns: Columns = [(to_text(name), index.get_level_values(level)) for level, name in levels]
    header = list(map(to_text, frame.columns.get_level_values(-1)))
    dtypes = set(frame.dtypes)
    if len(header) > TRIPLE_COLUMNS and len(dtypes) == 1 and dtypes.pop() in (np.float32, np.float64):
        texts = {at: text_column(cells, heading or "") for at, (heading, cells) in enumerate(columns)}
        return Table(frame.to_numpy(), texts, header, images_first=True)  # without a copy
    return _tabulate(
        columns + list(zip(header, (cells for _, cells in frame.items()), strict=True)), expected
    )


def from_nested(data: Any, expected: Expected) -> Table:
    if not _is_collection(data) or not len(data):
        raise InputError(f"The file is empty, or holds a single value. {_SHAPES}")
    if isinstance(data, Mapping):
        keys, values = list(map(to_text, data)), list(map(_plain, data.values()))
        if _are_fields(keys, values, expected):
            return _from_fields(dict(zip(keys, values, strict=True)), expected)
        return _unnest(("", keys), values, expected)
    if all(isinstance(item, Mapping) and len(item) == 1 for item in data) and (
        len(data) == 1 or data[0].keys() != data[-1].keys()
    ):
        keys, values = zip(*chain.from_iterable(item.items() for item in data), strict=True)
        return _unnest(("", keys), values, expected)  # JSON Lines, with a key on each line
    return _unnest(None, data, expected)


def _plain(cell: Any) -> Any:
    if hasattr(cell, "to_dict"):
        return cell.to_dict()
    if not hasattr(cell, "__array__"):
        return cell
    array = np.asarray(cell)
    return array if array.ndim and array.dtype.kind in "biuf" else array.tolist()


def _is_collection(cell: Any) -> bool:
    return isinstance(cell, list | tuple | np.ndarray | Mapping)


def _is_pair(item: Any) -> bool:
    """["sky", 0.9] or {"word": "sky", "score": 0.9}, either way round."""
    if not _is_collection(item) or len(item) != 2:
        return False
    return any(isinstance(cell, str) for cell in _values(item)) and not any(
        map(_is_collection, _values(item))
    )


def _values(collection: Any) -> Any:
    return collection.values() if isinstance(collection, Mapping) else collection


def _kinds(cells: Cells) -> set[str]:
    """What the first filled cells hold: a text, words, numbers, scores by name, or more."""
    kinds = set()
    for cell in islice(
        (cell for cell in cells if cell is not None and (not _is_collection(cell) or len(cell))), SAMPLE_ROWS
    ):
        items = list(islice(_values(cell), 12)) if _is_collection(cell) else None
        if items is None:
            kinds.add("text")
        elif any(map(_is_collection, items)):
            kinds.add("scores" if not isinstance(cell, Mapping) and all(map(_is_pair, items)) else "more")
        elif isinstance(cell, Mapping):
            has_id = any(
                isinstance(item, str) and heads_ids(to_text(key))
                for key, item in zip(cell, items, strict=False)
            )
            kinds.add("scores" if not has_id and all(is_number(to_text(item)) for item in items) else "more")
        else:
            kinds.add("words" if any(isinstance(item, str) for item in items) else "numbers")
    return kinds


def _tabulate(columns: Columns, expected: Expected) -> Table:
    """A table of columns, one of which may hold each image's words or scores."""
    nested = [
        (heading, list(map(_plain, cells)))
        for heading, cells in columns
        if getattr(getattr(cells, "dtype", None), "kind", "O") == "O"
        and any(map(_is_collection, head(cells)))
    ]
    if not nested:
        return from_columns(columns, expected)
    plain = [column for column in columns if not any(map(_is_collection, head(column[1])))]
    if len(nested) == 1:
        return _unnest(_choose_ids(plain, expected), nested[0][1], expected)
    (_, words), (heading, scores) = sorted(nested, key=lambda each: _kinds(each[1]) != {"words"})[:2]
    side_by_side = len(nested) == 2 and (_kinds(words), _kinds(scores)) == ({"words"}, {"numbers"})
    ids = _choose_ids(plain, expected)
    if not side_by_side or any(len(_items(a)) != len(_items(b)) for a, b in zip(words, scores, strict=True)):
        names = some((quote(heading or "") for heading, _ in nested), len(nested))
        raise InputError(f"Several fields could be meant: {names}. Keep one, beside the image id.")
    return _from_scores(ids, list(map(_items, words)), list(map(_items, scores)), heading or "", expected)


def _choose_ids(columns: Columns, expected: Expected) -> tuple[str | None, Cells] | None:
    """Unknown ids are still ids, and will be refused: the rows could be in any order."""

    def merit(column: tuple[str | None, Cells]) -> tuple[bool, ...]:
        cells = text_column(head(column[1])).cells()
        headed = bool(column[0]) and heads_ids(column[0] or "")
        distinct = len(set(cells)) == len(cells) and not counts_up(cells)
        return (
            expected.knows_most(cells),
            headed,
            distinct and not mostly("." in c and is_number(c) for c in cells),
        )

    return max((column for column in columns if any(merit(column))), key=merit, default=None)


def _unnest(ids: tuple[str | None, Cells] | None, cells: Cells, expected: Expected) -> Table:
    """The table of images that each have one dict or list, which `ids` may name."""
    expected.limits.check_shape(len(cells))
    kinds, keys = _kinds(cells := list(map(_plain, cells))), [ids] if ids else []
    if kinds == {"scores"}:
        names, scores, headings = zip(*map(_names_and_scores, cells), strict=True)
        return _from_scores(ids, names, scores, max(headings), expected)
    if all(isinstance(cell, Mapping) for cell in cells):
        return _tabulate(keys + _fields(cells, expected), expected)
    lists = list(map(_items, cells))
    if kinds == {"numbers"} and len(set(map(len, lists))) == 1:
        return _matrix(ids, None, lists, expected)
    if kinds == {"numbers"} and (ids is None or not all(to_text(cell).isdigit() for cell in lists[0])):
        odd = next(at for at, each in enumerate(lists) if len(each) != len(lists[0]))
        raise InputError(
            f"Entry {odd + 1} has {len(lists[odd]):,} values, unlike entry 1, which has {len(lists[0]):,}."
        )
    if ids is None and "text" not in kinds and kinds:
        _check_padded(len(lists), max(map(len, lists)), expected)
        return _tabulate([(None, column) for column in zip_longest(*lists)], expected)
    if ids is None or "more" in kinds or "scores" in kinds:
        raise InputError(f"The entries are neither all lists of words nor all numbers. {_SHAPES}")
    if kinds == {"text"}:
        return from_columns([ids, (None, [next(iter(each), None) for each in lists])], expected)
    expected.limits.check_pairs(sum(map(len, lists)))
    words = Column.of_lists([list(map(to_text, each)) for each in lists])
    return table_of_lists(text_column(ids[1], ids[0] or ""), words, _entry)


def _items(cell: Any) -> Sequence[Any]:
    if isinstance(cell, Mapping) and cell:
        raise InputError(f"Some entries are objects, and others are lists. {_SHAPES}")
    return cell if _is_collection(cell) else () if cell is None else (cell,)


def _names_and_scores(cell: Any) -> tuple[Sequence[Any], Any, str]:
    """An entry's names, their scores, and the heading of the scores."""
    if isinstance(cell, Mapping):
        return tuple(cell), cell.values(), ""
    if not all(map(_is_pair, pairs := _items(cell))):
        raise InputError(f"Some entries have scores, and others have none. {_SHAPES}")
    if not len(pairs):
        return (), (), ""
    score = int(isinstance(next(iter(_values(pairs[0]))), str))
    if isinstance(pairs[0], Mapping):
        fields = list(pairs[0])
        if any(not isinstance(pair, Mapping) or pair.keys() != pairs[0].keys() for pair in pairs):
            raise InputError(f"Give every pair of a word and a score the same fields. {_SHAPES}")
        return (
            [each[fields[1 - score]] for each in pairs],
            [each[fields[score]] for each in pairs],
            str(fields[score]),
        )
    columns = list(zip(*map(_values, pairs), strict=True))
    return columns[1 - score], columns[score], ""


def _from_scores(
    ids: tuple[str | None, Cells] | None,
    names: Sequence[Any],
    scores: Sequence[Any],
    heading: str,
    expected: Expected,
) -> Table:
    # Values that could be ranks go the way of lists, where that is checked.
    could_be_ranks = bool(heading) or np.isin(to_numbers(scores[0]), range(len(scores[0]) + 1)).all()
    is_records = any(map(expected.is_id_heading, map(to_text, (*names[0][:2], *names[0][-1:]))))
    if (
        all(each == names[0] for each in names)
        and names[0]
        and (ids is None or is_records or not could_be_ranks)
    ):
        return _matrix(ids, list(map(to_text, names[0])), scores, expected)
    if ids is None:
        records = [dict(zip(map(to_text, a), b, strict=True)) for a, b in zip(names, scores, strict=True)]
        return _tabulate(_fields(records, expected), expected)
    expected.limits.check_pairs(sum(map(len, names)))
    values = np.concatenate([to_numbers(each) for each in scores], dtype=np.float64)
    lists = Column.of_lists([list(map(to_text, each)) for each in names], values, heading)
    return table_of_lists(text_column(ids[1], ids[0] or ""), lists, _entry)


def _matrix(
    ids: tuple[str | None, Cells] | None, header: list[str] | None, rows: Sequence[Any], expected: Expected
) -> Table:
    expected.limits.check_shape(len(rows), len(rows[0]) if len(rows[0]) > TRIPLE_COLUMNS else 1)
    texts = {0: text_column(ids[1], ids[0] or "")} if ids else {}
    return Table(
        np.stack([to_numbers(row) for row in rows]), texts, header, _entry, images_first=bool(header)
    )


def _fields(records: Sequence[Mapping[Any, Any]], expected: Expected) -> Columns:
    keys = dict.fromkeys(chain.from_iterable(records))
    if not keys:
        raise InputError(f"Every entry is empty. {_SHAPES}")
    _check_padded(len(records), len(keys), expected)
    records = [each if type(each) is dict else dict(each.items()) for each in records]
    return [(to_text(key), [record.get(key) for record in records]) for key in keys]


def _check_padded(rows: int, columns: int, expected: Expected) -> None:
    """Uneven entries are filled up to a rectangle, which can be far larger than the file."""
    if min(rows, columns) > TRIPLE_COLUMNS:
        expected.limits.check_shape(rows, columns)


def _entry(row: int) -> str:
    return f"entry {row + 1}"


def _are_fields(keys: list[str], values: list[Any], expected: Expected) -> bool:
    """Whether a dict's keys say what their values are, as "ids" and "scores" do, or name images or words."""
    if expected.images.knows_most(keys):
        return False
    if any(len(key) > 1 and expected.is_id_heading(key) for key in (*keys[:SAMPLE_ROWS], keys[-1])):
        return True
    kinds = _kinds(values)
    few = len(keys) < max(len(expected.images), 2) and not (kinds <= {"numbers", "scores"} and len(keys) > 1)
    return (len(kinds) > 1 and kinds != {"text", "words"}) or (
        few and not expected.words.knows_most(keys) and max(map(_length, values)) >= len(expected.images)
    )


def _length(cell: Any) -> int:
    return len(cell) if _is_collection(cell) else 0


def _from_fields(fields: dict[str, Any], expected: Expected) -> Table:
    """One of pandas' layouts, named arrays, or a wrapper around the real content."""
    parts = {key: value for key, value in fields.items() if _is_collection(value) and key != "schema"}
    least = max(min(len(expected.images), len(expected.words), 20), 1)
    large = {key: part for key, part in parts.items() if len(part) >= least}
    if {"columns", "data"} <= parts.keys() and large.keys() <= {"columns", "data", "index"}:
        rows, header = list(map(_items, _items(parts["data"]))), list(map(to_text, parts["columns"]))
        index = list(parts.get("index", range(len(rows))))
        if {len(header)} != set(map(len, rows)) or len(index) != len(rows):
            raise InputError("The JSON's data do not have the shape that its columns and index say.")
        return _tabulate(_index(index) + list(zip(header, zip(*rows, strict=True), strict=True)), expected)
    lists = dict(_long_lists(parts, least, expected))
    if len(lists) > 1 and any(
        _kinds(part) == {"numbers"} and len(set(map(_length, part))) == 1 for part in lists.values()
    ):
        return from_bundle({key: Variable.of(_as_array(part)) for key, part in lists.items()}, expected)
    if not large:
        raise InputError(_SHAPES)
    if len(large) == 1:
        return from_nested(*large.values(), expected)
    if all(isinstance(part, Mapping) for part in large.values()):
        index, cells = zip(*_fields(list(large.values()), expected), strict=True)
        return _tabulate(_index(index) + list(zip(large, zip(*cells, strict=True), strict=True)), expected)
    if any(isinstance(part, Mapping) for part in large.values()) or len(set(map(len, large.values()))) > 1:
        raise InputError(f"Several fields could be meant: {some(map(quote, large), len(large))}. Keep one.")
    return _tabulate(list(large.items()), expected)


def _index(labels: Collection[Any]) -> Columns:
    """A DataFrame's index as a column, unless it is the default 0, 1, 2…"""
    texts = list(map(to_text, labels))
    return [] if texts[:1] == ["0"] and counts_up(texts) else [("", texts)]


def _as_array(part: Any) -> np.ndarray:
    if _kinds(part) == {"numbers"} and len(set(map(_length, part))) == 1:
        return np.stack([to_numbers(row) for row in part])
    texts = np.array(list(map(to_text, part)))
    return (
        texts
        if any(isinstance(cell, str) for cell in part)
        else np.asarray(part if all(type(cell) is int for cell in part) else to_numbers(part))
    )


def _long_lists(fields: Mapping[Any, Any], least: int, expected: Expected) -> Iterator[tuple[str, Any]]:
    """The long lists at any depth, so that a vocabulary among the metadata is not overlooked."""
    for key, part in fields.items():
        if not isinstance(part, Mapping):
            if _length(part) >= least:
                yield to_text(key), part
            continue
        keys, values = list(map(to_text, part)), list(part.values())
        if len(part) >= least and counts_up(sorted(map(to_text, values), key=lambda text: (len(text), text))):
            yield key, [name for _, name in sorted(zip(values, keys, strict=True))]  # {"sky": 0, …}
        elif len(part) >= least and counts_up(keys) and expected.words.knows_most(list(map(to_text, values))):
            yield key, values  # {"0": "sky", …}
        elif _kinds(values) == {"numbers"} and expected.images.knows_most(keys) and _index(keys):
            yield from ((f"{key}/ids", keys), (key, values))
        elif len(part) <= SAMPLE_ROWS and not expected.knows_most(keys) and not counts_up(keys):
            yield from ((f"{key}/{inner}", each) for inner, each in _long_lists(part, least, expected))
