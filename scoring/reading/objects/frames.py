"""DataFrames, which Parquet files and JSON records become too."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...errors import PredictionError
from ..expected import Expected
from ..forms import Form
from ..forms.grid import Grid, Margin
from ..forms.margins import counts_up, is_id_heading
from ..forms.matrix import Matrix
from ..forms.roles import Roles, triple_roles
from ..forms.triples import Triples
from ..forms.word_lists import from_rows
from ..numbers import is_number, mostly, to_number
from ..wording import EXAMPLES, quote, some
from .nested import from_members

_SAMPLE = 30
_BATCH = 1 << 18


def from_frame(source: Any, expected: Expected) -> Form:
    frame = source.to_frame() if isinstance(source, pd.Series) else source
    if frame.empty:
        raise PredictionError("The table is empty.")
    header = [str(name) for name in frame.columns.get_level_values(-1)]
    index = [
        pd.Series(frame.index.get_level_values(level), name=name or "")
        for level, name in enumerate(frame.index.names)
    ]
    kinds = [getattr(dtype, "kind", "O") for dtype in frame.dtypes]
    others = {at: frame.iloc[:, at] for at, kind in enumerate(kinds) if kind not in "biuf"}
    if nested := [at for at, column in others.items() if pd.api.types.is_list_like(column.iloc[0])]:
        return _from_nested(frame, nested, index, expected)

    if len(header) <= 6:
        own_index = [] if _is_default(frame.index) else index
        for columns in ([], own_index):
            headings = [str(column.name) for column in columns] + header
            columns = columns + [frame.iloc[:, at] for at in range(len(header))]
            if roles := triple_roles(
                [_texts(column.head(_SAMPLE)) for column in columns], headings, expected
            ):
                return _triples(columns, roles)

    texts = [
        at
        for at, column in others.items()
        if not mostly(map(is_number, filter(None, _texts(column.head(_SAMPLE)))))
    ]
    wordy = [at for at in texts if expected.words.share_known(_texts(others[at].head(_SAMPLE))) > 0.5]
    if wordy and len(header) - len(texts) <= 2 and (len(wordy) > 1 or len(header) <= 2):
        cells = [_texts(frame.iloc[:, at]) for at in range(len(header))]
        ids = [] if wordy[0] > 0 else [_texts(index[-1])]
        return from_rows(list(zip(*ids, *cells, strict=True)), _row_place, expected)

    edges = (at for at in {0, 1, len(header) - 1} if at < len(header))
    named = {at for at in edges if is_id_heading(header[at]) and header[at] not in expected.words}
    named |= {
        at
        for at in texts
        if header[at] not in expected.words or expected.share_known(_texts(others[at].head(_SAMPLE))) > 0.5
    }
    if named and frame.index.nlevels == 1 and frame.index.name is None and frame.index.dtype.kind in "iu":
        index = []  # old row numbers beside a column of names
    labels = [Margin(_texts(column), str(column.name)) for column in index]
    labels += [Margin(_texts(frame.iloc[:, at]), header[at]) for at in sorted(named)]
    return _matrix(frame, [at for at in range(len(header)) if at not in named], header, tuple(labels))


def _matrix(frame: pd.DataFrame, kept: list[int], header: list[str], labels: tuple[Margin, ...]) -> Form:
    if not kept:
        raise PredictionError("The table has no column of scores.")
    whole = kept == list(range(kept[0], kept[-1] + 1))
    scores = frame.iloc[:, slice(kept[0], kept[-1] + 1) if whole else kept]
    bad_cells: dict[tuple[str, str], str] = {}

    def column_place(column: int) -> str:
        return f"column {quote(header[kept[column]])}"

    dtypes = set(scores.dtypes)
    if all(isinstance(dtype, np.dtype) and dtype.kind in "biuf" for dtype in dtypes):
        values = scores.to_numpy(np.result_type(*dtypes))
    else:
        values = np.empty(scores.shape, order="F")
        for at in range(len(kept)):
            values[:, at] = _numbers(scores.iloc[:, at])
        for row, at in np.argwhere(np.isnan(values))[:EXAMPLES].tolist():
            bad_cells[_row_place(row), column_place(at)] = str(scores.iat[row, at])
    return Matrix(
        Grid(
            values,
            [header[at] for at in kept],
            labels,
            _row_place,
            column_place,
            bad_cells,
            images_first=True,
        )
    )


def _triples(columns: list[pd.Series], roles: Roles) -> Form:
    triples = Triples()
    for start in range(0, len(columns[0]), _BATCH):
        images, words, scores = (columns[at].iloc[start : start + _BATCH] for at in roles)
        triples.add(_coded(images), _coded(words), _numbers(scores), partial(_row_place, start=start))
    return triples


def _from_nested(frame: pd.DataFrame, nested: list[int], index: list[pd.Series], expected: Expected) -> Form:
    """One column holds each image's list of words, or its scores."""
    if len(nested) > 1:
        names = some((quote(str(frame.columns[at])) for at in nested), len(nested))
        raise PredictionError(
            f"Several fields could be the predictions: {names}. Keep one, beside the image id."
        )
    plain = [frame.iloc[:, at] for at in range(frame.shape[1]) if at not in nested]
    known = [each for each in plain if expected.share_known(_texts(each.head(_SAMPLE))) > 0.5]
    headed = [each for each in known or plain if is_id_heading(str(each.name))]
    # Unknown ids are refused, as the rows could be in any order.
    distinct = [each for each in plain if each.dtype.kind != "f" and each.is_unique]
    unknown = [each for each in distinct if _is_default(frame.index) and not counts_up(_texts(each))]
    ids = (*headed, *known, *unknown, index[-1])[0]
    keys = [None] * len(frame) if ids is index[-1] and _is_default(frame.index) else _texts(ids)
    return from_members(zip(keys, frame.iloc[:, nested[0]], strict=True), expected)


def _is_default(index: pd.Index) -> bool:
    return index.name is None and index.equals(pd.RangeIndex(len(index)))


def _row_place(row: int, start: int = 0) -> str:
    return f"row {start + row + 1}"


def _texts(column: pd.Series) -> list[str]:
    return [
        "" if missing else str(cell)
        for cell, missing in zip(column.tolist(), column.isna().tolist(), strict=True)
    ]


def _coded(column: pd.Series) -> tuple[list[str], np.ndarray]:
    codes, distinct = pd.factorize(column, use_na_sentinel=False)
    return _texts(pd.Series(distinct)), codes


def _numbers(column: pd.Series) -> np.ndarray:
    if column.dtype.kind in "biuf":
        return column.to_numpy(np.float64, na_value=np.nan)
    return np.array([to_number(cell) for cell in _texts(column)])
