"""Python objects, be they the caller's or a parser's: DataFrames, and dicts and lists at any depth."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from ...errors import InputError
from ..expected import Expected
from ..headings import are_row_numbers, counts_up
from ..limits import TRIPLE_COLUMNS
from ..numbers import is_number, to_text
from ..table import SAMPLE_ROWS, Column, Lists, Table, table_of_triples
from ..wording import quote, some
from .arrays import from_array, from_plain_frame, index_columns, to_column, to_numbers
from .bundles import Variable, from_bundle

_SHAPES = 'Write {"image id": ["word", …], …} or {"image id": {"word": score, …}, …}.'
_WORDS, _NUMBERS, _SCORED_WORDS = "words", "numbers", "scored words"


@dataclass(frozen=True)
class Entry:
    """What one image has: words, scores, or a score for each word. The scores take far less than a dict."""

    names: tuple[str, ...] | None
    scores: np.ndarray | None = None
    heading: str = ""

    def __len__(self) -> int:
        return len(self.names or ()) if self.scores is None else len(self.scores)

    @property
    def words(self) -> tuple[str, ...]:
        """Numbers without names may be words too."""
        return self.names or tuple(map(to_text, () if self.scores is None else self.scores.tolist()))

    @property
    def kind(self) -> str:
        return _WORDS if self.scores is None else _NUMBERS if self.names is None else _SCORED_WORDS


def from_object(source: Any, expected: Expected) -> Table:
    source = source.to_pandas() if hasattr(source, "to_pandas") else source  # Arrow, polars and xarray
    if type(source).__module__.startswith("pandas"):
        return from_frame(source.to_frame() if source.ndim == 1 else source, expected)
    if isinstance(source, Mapping | list | tuple) and not hasattr(source, "toarray"):
        return replace(from_nested(source, expected), images_first=True)
    if np.ma.is_masked(source):
        raise InputError("The array has masked cells. Fill them: array.filled(-numpy.inf).")
    array = source if hasattr(source, "toarray") else np.asarray(source)
    return replace(from_array(array, expected), images_first=True)


def from_frame(frame: Any, expected: Expected) -> Table:
    """One column may hold each image's words or scores; or two, its words and their scores."""
    if frame.empty:
        raise InputError("The table is empty.")
    header = list(map(to_text, frame.columns))
    objects = (at for at, dtype in enumerate(frame.dtypes) if dtype.kind == "O")
    nested = [at for at in objects if any(map(_is_collection, frame.iloc[:SAMPLE_ROWS, at]))]
    if not nested:
        return from_plain_frame(frame, expected)
    plain = [to_column(frame.iloc[:, at], header[at]) for at in range(len(header)) if at not in nested]
    plain += index_columns(frame, expected)
    merits = [(expected.id_merit(each.heading, each.cells()), each) for each in plain]
    merit, ids = max(merits, key=lambda pair: pair[0], default=((), None))
    cells = list(frame.iloc[:, nested[0]])
    if len(nested) > 1:
        columns = zip(*(frame.iloc[:, at] for at in nested), strict=True)
        cells = [_side_by_side(dict(zip((header[at] for at in nested), row, strict=True))) for row in columns]
    return _from_cells(cells, ids if any(merit) else None, expected)


def _side_by_side(fields: dict[str, Any]) -> Entry:
    entries = {heading: _entry(cell) for heading, cell in fields.items()}
    words = next((each.names for each in entries.values() if each and each.kind == _WORDS), ())
    for heading, entry in entries.items():
        if len(entries) == 2 and entry and entry.kind == _NUMBERS and len(entry) == len(words or ()):
            return Entry(words, entry.scores, heading)
    if any(entries.values()):
        raise _several(fields)
    return Entry(())


def _several(fields: Collection[str]) -> InputError:
    return InputError(f"Several fields could be meant: {some(map(quote, fields), len(fields))}. Keep one.")


def from_nested(data: Any, expected: Expected) -> Table:
    if not isinstance(data := _expanded(data), Mapping | list | tuple | np.ndarray) or not len(data):
        raise InputError(f"The file is empty, or holds a single value. {_SHAPES}")
    if isinstance(data, Mapping):
        members = list(data.items())
    elif all(isinstance(each, Mapping) and len(each) == 1 for each in data) and {*data[0]} != {*data[-1]}:
        members = [member for item in data for member in item.items()]  # JSON Lines, with a key on each line
    else:
        return _from_cells(list(data), None, expected)
    keys, cells = [to_text(key) for key, _ in members], [cell for _, cell in members]
    if _are_fields(keys, cells, expected):
        return _from_fields(dict(zip(keys, cells, strict=True)), expected)
    return _from_cells(cells, Column.of(keys), expected)


def _are_fields(keys: list[str], cells: list[Any], expected: Expected) -> bool:
    """Whether a dict's keys say what their values are, as "ids" and "scores" do, or name images or words."""
    if expected.images.knows_most(keys):
        return False
    if len(keys) == 1 or any(len(key) > 1 and expected.is_id_heading(key) for key in (*keys[:9], keys[-1])):
        return True
    first, last = cells[0], cells[-1]
    if _is_record(first, expected) and isinstance(last, Mapping) and first.keys() == last.keys():
        return len(keys) <= len(first) and not any(map(expected.is_id_heading, map(to_text, first)))
    entries = [_entry(cell) for cell in cells[:SAMPLE_ROWS]]
    scalars = len(set(map(_is_collection, filter(_is_filled, cells)))) > 1
    return None in entries or scalars or len({entry.kind for entry in entries if entry}) > 1


def _is_collection(cell: Any) -> bool:
    return isinstance(cell, list | tuple | dict | Entry | Mapping) or getattr(cell, "ndim", 0) > 0


def _is_filled(cell: Any) -> bool:
    return len(cell) > 0 if _is_collection(cell) else bool(to_text(cell))


def _is_record(cell: Any, expected: Expected) -> bool:
    """Whether it is a dict of fields, and not one of scores."""
    if not isinstance(cell, Mapping) or any(map(_is_collection, cell.values())):
        return isinstance(cell, Mapping)
    keys = list(map(to_text, cell))
    has_id = any(len(key) > 1 and expected.is_id_heading(key) for key in (*keys[:9], *keys[-1:]))
    return has_id or not all(is_number(to_text(value)) for value in cell.values())


def _expanded(cell: Any) -> Any:
    if isinstance(cell, Entry) and cell.names and cell.scores is not None:
        return dict(zip(cell.names, cell.scores.tolist(), strict=True))
    return cell.to_dict() if hasattr(cell, "to_dict") else cell


def _entry(cell: Any) -> Entry | None:
    """None if the cell is nested more deeply than an entry is."""
    if isinstance(cell, Entry):
        return cell
    if isinstance(cell := _expanded(cell), Mapping):
        nested = any(map(_is_collection, cell.values()))
        return None if nested else Entry(tuple(map(to_text, cell)), to_numbers(cell.values()))
    if not _is_collection(cell):
        return Entry((to_text(cell),) * _is_filled(cell))
    items = cell if isinstance(cell, list | tuple) else np.asarray(cell)
    if isinstance(items, np.ndarray) and items.ndim == 1 and items.dtype.kind in "biuf":
        return Entry(None, items)
    if not any(map(_is_collection, (*items[:2], *items[-1:]))):
        has_text = any(issubclass(kind, str | bytes) for kind in set(map(type, items)))
        return Entry(tuple(map(to_text, items))) if has_text else Entry(None, to_numbers(items))
    # Pairs such as ["sky", 0.9] or {"word": "sky", "score": 0.9}, either way round.
    pairs = [dict(enumerate(pair)) if isinstance(pair, list | tuple) else pair for pair in items]
    if not all(isinstance(two, Mapping) and len(two) == 2 and two.keys() == pairs[0].keys() for two in pairs):
        return None
    word, score = sorted(pairs[0], key=lambda key: not isinstance(pairs[0][key], str))
    if not isinstance(pairs[0][word], str) or _is_collection(pairs[0][score]):
        return None
    words, scores = ([pair[key] for pair in pairs] for key in (word, score))
    return Entry(tuple(map(to_text, words)), to_numbers(scores), score if isinstance(score, str) else "")


def _from_cells(cells: list[Any], ids: Column | None, expected: Expected) -> Table:
    """The table of images that each have a record, a row or an entry."""
    first = next(filter(_is_filled, cells), None)
    entry = _entry(first)
    is_row = ids is None and _is_collection(first) and (entry is None or entry.kind == _WORDS)
    if _is_record(first, expected) or is_row:
        return from_frame(_frame(cells, expected, ids and ids.cells()), expected)
    entries = [entry for cell in cells if (entry := _entry(cell)) is not None]
    kind, *others = {entry.kind for entry in entries if entry} or {_WORDS}
    if len(entries) < len(cells) or others or (ids is None and kind == _WORDS):
        raise InputError(f"The entries are neither all lists of words nor all numbers. {_SHAPES}")
    top, scores = entries[0], [entry.scores for entry in entries if entry.scores is not None]
    odd = [at for at, entry in enumerate(entries) if (entry.names, len(entry)) != (top.names, len(top))]
    # Values that could be ranks go the way of triples, where that is checked.
    is_scored = kind == _SCORED_WORDS and ids
    could_be_ranks = is_scored and (top.heading or are_row_numbers(list(map(to_text, scores[0].tolist()))))
    if kind != _WORDS and not odd and not could_be_ranks:
        texts = {0: ids} if ids else {}
        return Table(np.stack(scores), texts, top.names, _place, images_first=bool(top.names))
    if ids is None and kind == _SCORED_WORDS:
        return from_frame(_frame([entry or {} for entry in entries], expected), expected)
    if ids is None or (kind == _NUMBERS and any((each != np.floor(each)).any() for each in scores)):
        raise InputError(f"Entry {odd[0] + 1} does not have {len(top):,} values, as entry 1 does.")
    expected.limits.check_pairs(sum(map(len, entries)))
    names = [entry.words for entry in entries]
    if kind == _SCORED_WORDS:
        table = table_of_triples(replace(ids, heading="image"), names, np.concatenate(scores), _place)
        return replace(table, header=[max(entry.heading for entry in entries)])
    rows = [[image, *words] for image, words in zip(ids.cells(), names, strict=True)]
    return Table(place=_place, lists=Lists.of(rows, are_words=_is_collection(first)))


def _place(row: int) -> str:
    return f"entry {row + 1}"


def _frame(rows: Sequence[Any], expected: Expected, index: Any = None, columns: Any = None) -> Any:
    """A DataFrame of records or of rows, whose cells stay as they are."""
    import pandas as pd

    rows = list(map(_expanded, rows))
    if not any(all(isinstance(row, kind) for row in rows) for kind in (Mapping, list | tuple | np.ndarray)):
        raise InputError(f"Some entries are objects or lists, and others are not. {_SHAPES}")
    # pandas fills uneven rows up to a rectangle, which can be far larger than the file.
    width = len(set(chain(*rows))) if isinstance(rows[0], Mapping) else max(map(len, rows))
    if min(len(rows), width) > TRIPLE_COLUMNS:
        expected.limits.check_shape(len(rows), width)
    if (index and len(index) != len(rows)) or (columns and len(columns) != width):
        raise InputError("The data do not have the shape that their columns and index say.")
    rows = [row if isinstance(row, Mapping) else [*row, *[None] * (width - len(row))] for row in rows]
    return _numbered(pd.DataFrame(rows, index and pd.Index(index, dtype="object"), columns, dtype=object))


def _numbered(frame: Any) -> Any:
    """JSON turns a DataFrame's row numbers into text."""
    return frame.reset_index(drop=True) if _counts_from_zero(frame.index) else frame


def _counts_from_zero(keys: Collection[Any]) -> bool:
    return all(key == str(number) for number, key in enumerate(keys))


def _from_fields(fields: dict[str, Any], expected: Expected) -> Table:
    """One of pandas' layouts, named arrays, or a wrapper around the real content."""
    parts = {key: _expanded(part) for key, part in fields.items() if _is_collection(part) and key != "schema"}
    least = max(min(len(expected.images), len(expected.words), 20), 1)
    large = {key: part for key, part in parts.items() if len(part) >= least}
    if "columns" in parts and "data" in large and large.keys() <= {"columns", "data", "index"}:
        index, columns = (list(map(to_text, parts.get(key, ()))) or None for key in ("index", "columns"))
        return from_frame(_frame(parts["data"], expected, index, columns), expected)
    arrays = {key: _array(part) for key, part in _long_lists(parts, least, expected)}
    if len(arrays) > 1 and any(array.ndim == 2 for array in arrays.values()):
        return from_bundle({key: Variable.of(array) for key, array in arrays.items()}, expected)
    if len(large) == 1:
        (content,) = large.values()
        return from_nested(content, expected)
    if not large:
        raise InputError(_SHAPES)
    if len(set(map(len, large.values()))) > 1:
        raise _several(large)
    return from_frame(_numbered(_frame(list(large.values()), expected, list(large)).T), expected)


def _array(items: Sequence[Any]) -> np.ndarray:
    """A matrix of numbers if the items are its rows, and otherwise a vector."""
    if not _is_collection(items[0]):
        are_numbers = all(type(item) in (int, float) for item in items)
        return np.array(items if are_numbers else list(map(to_text, items)))
    rows = [entry.scores for item in items if (entry := _entry(item)) and entry.kind == _NUMBERS]
    return np.array(rows) if len(rows) == len(items) and len(set(map(len, items))) == 1 else np.empty(())


def _long_lists(fields: Mapping[Any, Any], least: int, expected: Expected) -> Iterator[tuple[str, Any]]:
    """The long lists at any depth, so that a vocabulary among the metadata is not overlooked."""
    for key, part in fields.items():
        if isinstance(part, list | tuple | np.ndarray) and np.iterable(part) and len(part) >= least:
            yield to_text(key), part
        if not isinstance(part, Mapping) or not part:
            continue
        keys, values = list(map(to_text, part)), list(part.values())
        texts = [] if _is_collection(values[0]) else list(map(to_text, values))
        if len(texts) >= least and are_row_numbers(texts):
            yield key, sorted(part, key=lambda word: int(part[word]))  # {"sky": 0, …}
        elif len(texts) >= least and counts_up(keys) and expected.words.knows_most(texts):
            yield key, values  # {"0": "sky", …}
        elif isinstance(values[0], list) and expected.images.knows_most(keys) and not _counts_from_zero(keys):
            yield from ((f"{key}/ids", keys), (key, values))
        elif len(part) <= SAMPLE_ROWS and not expected.knows_most(keys) and not counts_up(keys):
            yield from ((f"{key}/{inner}", each) for inner, each in _long_lists(part, least, expected))
