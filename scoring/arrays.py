"""Truth and scores as a training loop has them: arrays, sparse matrices, DataFrames and tensors."""

import sys
from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from .benchmarks.model import Benchmark, Indices, Labels
from .errors import BenchmarkError
from .protocols import Protocol


def without_torch(value: Any) -> Any:
    """A PyTorch tensor as a NumPy array with exactly its values, and anything else as it is."""
    if not _is_instance(value, "torch", "Tensor"):
        return value
    tensor = value.detach().to_dense()
    # NumPy has no bfloat16 or float8, and float32 holds all their values.
    return (tensor.float() if tensor.is_floating_point() and tensor.element_size() < 4 else tensor).numpy(
        force=True
    )


def benchmark_from_matrix(protocol: Protocol, truth: Any, scores: Any, ignored: Any = None) -> Benchmark:
    """A benchmark from a 0/1 matrix of images × words.

    A DataFrame names the images and words. Other truth takes the names of a DataFrame of scores, if any.
    """
    truth = _as_matrix(truth, "The truth")
    named = next((it for it in (truth, scores) if _is_frame(it) and it.shape == truth.shape), None)
    if named is None:
        images, words = map(_numbers, truth.shape)
    else:
        images, words = _names(named.index, "image"), _names(named.columns, protocol.label)
    _require_one_order(scores, images, words, "The scores' DataFrame")
    left_out = None if ignored is None else _ignored_labels(ignored, images, words)
    benchmark = protocol.benchmark_of(words, _labels(truth, "The truth", images, left_out))
    benchmark = _with_ignored(benchmark, left_out, len(words))
    if not len(protocol.truth_matrix(benchmark).rows):
        raise BenchmarkError("The truth has no 1 in it that counts, so there is nothing to evaluate.")
    return benchmark


def with_ignored(benchmark: Benchmark, ignored: Any) -> Benchmark:
    """The benchmark with the ones of a 0/1 matrix as its ignored pairs."""
    labels = _ignored_labels(ignored, benchmark.test.names, benchmark.words)
    return _with_ignored(benchmark, labels, len(benchmark.words))


def _with_ignored(benchmark: Benchmark, ignored: Labels | None, columns: int) -> Benchmark:
    if ignored is not None and columns != len(benchmark.words):
        raise BenchmarkError("`ignored` marks pairs of an image and a word, and this truth has no words.")
    return replace(benchmark, ignored=ignored)


def _ignored_labels(ignored: Any, images: tuple[str, ...], words: tuple[str, ...]) -> Labels:
    matrix = _as_matrix(ignored, "`ignored`")
    if matrix.shape != (len(images), len(words)):
        raise BenchmarkError(
            f"`ignored` is {matrix.shape[0]:,} × {matrix.shape[1]:,}, and must have the shape of the truth: "
            f"{len(images):,} × {len(words):,}."
        )
    if _is_frame(matrix):
        _require_one_order(matrix, images, words, "`ignored`")
        matrix = matrix.iloc[_order(matrix.index, images), _order(matrix.columns, words)]
    return _labels(matrix, "`ignored`", images)


def _require_one_order(value: Any, images: tuple[str, ...], words: tuple[str, ...], what: str) -> None:
    """Beside shuffled truth, a DataFrame's default numbers could be meant as names or as no names."""
    if not _is_frame(value):
        return
    for noun, axis, official in (("rows", value.index, images), ("columns", value.columns, words)):
        numbers = _numbers(len(official))
        if official != numbers and set(official) == set(numbers) and tuple(map(str, axis)) == numbers:
            raise BenchmarkError(
                f"{what} numbers its {noun} 0, 1, 2…, and the truth has the same numbers in another order, "
                "so they could match by number or by position. For the first give .reindex_like(truth), "
                "and for the second .to_numpy()."
            )


def _order(axis: Any, official: tuple[str, ...]) -> list[int] | slice:
    """Where each official name stands on a DataFrame's axis. Numbers from 0 count as no names."""
    given = tuple(map(str, axis))
    if set(given) == set(official) and given != _numbers(len(given)):
        places = {name: place for place, name in enumerate(given)}
        return [places[name] for name in official]
    if _numbers(len(given)) not in (given, official):
        raise BenchmarkError("`ignored` has other row or column names than the truth. Give it the same ones.")
    return slice(None)


def _as_matrix(value: Any, what: str) -> Any:
    value = without_torch(value)
    if np.ma.isMaskedArray(value) and np.ma.is_masked(value):
        raise BenchmarkError(f"{what} has masked cells. Give its .filled(0), and its .mask as `ignored`.")
    try:
        matrix = value if _is_frame(value) or hasattr(value, "tocoo") else np.asarray(value)
    except ValueError:
        raise BenchmarkError(
            f"{what} has rows of different lengths. Give a 0/1 matrix of images × words."
        ) from None
    if len(matrix.shape) != 2:
        found = f"an array of shape {matrix.shape}" if matrix.shape else f"a {type(value).__name__}"
        raise BenchmarkError(
            f"{what} must be a 0/1 matrix of images × words, and this is {found}. For a folder or a "
            "benchmark's name, call scoring.load_benchmark first; for class numbers, make them one-hot."
        )
    return matrix


def _labels(matrix: Any, what: str, images: tuple[str, ...], ignored: Labels | None = None) -> Labels:
    """The matrix's ones. Where a pair is ignored it may hold anything, such as −1 or NaN."""
    rows, columns, values = _nonzero_cells(matrix, what)
    is_one = values == 1
    wrong = np.flatnonzero(~is_one)
    if ignored is not None:
        width = matrix.shape[1]
        wrong = wrong[~np.isin(rows[wrong] * width + columns[wrong], ignored.rows * width + ignored.words)]
    if len(wrong):
        first = wrong[0]
        raise BenchmarkError(
            f"{what} must hold only 0 and 1, and has {values[first]} at [{rows[first]}, {columns[first]}]. "
            "The truth comes first and the scores second; pairs that count neither way go in `ignored`."
        )
    return Labels(images, rows[is_one], columns[is_one])


def _nonzero_cells(matrix: Any, what: str) -> tuple[Indices, Indices, Any]:
    """The rows, columns and values, sorted by row."""
    if hasattr(matrix, "tocoo"):
        cells = matrix.tocoo(copy=True)
        cells.sum_duplicates()
        cells.eliminate_zeros()
        return cells.row.astype(np.intp), cells.col.astype(np.intp), cells.data
    array = np.asarray(matrix)
    if array.dtype.kind not in "biuf":
        try:
            array = matrix.to_numpy(float, na_value=np.nan) if _is_frame(matrix) else array.astype(float)
        except (TypeError, ValueError):
            raise BenchmarkError(
                f"{what} must hold only 0 and 1, and has text. Image ids belong in a DataFrame's index."
            ) from None
    nonzero = array if array.dtype == bool else array != 0
    rows, columns = np.divmod(np.flatnonzero(nonzero), max(1, array.shape[1]))
    return rows, columns, array[rows, columns]


def _names(axis: Any, noun: str) -> tuple[str, ...]:
    names = tuple(map(str, axis.tolist()))
    if len(set(names)) < len(names):
        raise BenchmarkError(
            f"The DataFrame names some {noun} more than once. Make the names unique, or give .to_numpy()."
        )
    return names


@lru_cache(maxsize=8)
def _numbers(count: int) -> tuple[str, ...]:
    return tuple(map(str, range(count)))


def _is_frame(value: Any) -> bool:
    return _is_instance(value, "pandas", "DataFrame")


def _is_instance(value: Any, library: str, class_name: str) -> bool:
    """Never imports the library: if the value came from it, it is loaded already."""
    return isinstance(value, getattr(sys.modules.get(library), class_name, ()))
