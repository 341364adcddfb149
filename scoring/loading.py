"""Benchmark folders and their zips: loading, writing and packing."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from .benchmarks.model import Benchmark, Catalog, Labels
from .benchmarks.public import named
from .benchmarks.stored import FILE_NAMES, all_files, pack, public_files
from .errors import BenchmarkError
from .protocols import ANNOTATION, protocol_named
from .reading.folder_files import CATEGORIES, TEST, TRAIN
from .reading.label_files import LabelFiles

Folder = str | os.PathLike[str]


def load_benchmark(folder_or_zip: Folder, *, hidden: bool = False) -> Benchmark:
    """Load a benchmark, or raise `BenchmarkError` with every problem. No message quotes a test label."""
    if public := named(folder_or_zip):
        return replace(public.load(), hidden=hidden)
    files = LabelFiles(Path(folder_or_zip))
    test, train, categories = files.labels(TEST), files.labels(TRAIN), files.labels(CATEGORIES)
    test_categories = files.test_categories(test, categories)
    files.refuse_if_wrong()
    benchmark = replace(
        _assemble(files.words, test, train, categories), test_categories=test_categories, hidden=hidden
    )
    if not len(benchmark.test.words):
        raise BenchmarkError(f"{TEST} lists images but no words. Scoring needs lines like image,word,word.")
    if not len(benchmark.evaluated_words):
        raise BenchmarkError(f"No word occurs in both {TEST} and {TRAIN}, so there is nothing to evaluate.")
    return benchmark


def load_catalog(folder_or_zip: Folder, protocol: str = ANNOTATION.key) -> Catalog:
    """What a prediction file must fit. The public files are enough."""
    if public := named(folder_or_zip):
        return protocol_named(protocol).catalog(public.load())
    files = LabelFiles(Path(folder_or_zip))
    test, train, categories = (files.labels(name) for name in (TEST, TRAIN, CATEGORIES))
    files.refuse_if_wrong()
    return _assemble(files.words, test, train, categories).catalog(protocol)


def _assemble(words: tuple[str, ...], *files: Mapping[str, Iterable[str]]) -> Benchmark:
    test, train, categories = (labels_from(each, words) for each in files)
    return Benchmark(words, test, train if train.names else None, categories if categories.names else None)


def labels_from(names_to_words: Mapping[str, Iterable[str]], words: Sequence[str]) -> Labels:
    index = {word: number for number, word in enumerate(words)}
    try:
        lists = [sorted({index[word] for word in each}) for each in names_to_words.values()]
    except KeyError:
        raise BenchmarkError("A label is not in the vocabulary.") from None
    rows = np.repeat(np.arange(len(lists), dtype=np.intp), [len(each) for each in lists])
    return Labels(tuple(names_to_words), rows, np.array([w for each in lists for w in each], dtype=np.intp))


def read_benchmark(path: Folder, *, hidden: bool = False) -> tuple[Benchmark, tuple[str, ...]]:
    """The benchmark, and sentences that say how its files were read. They quote no label."""
    return load_benchmark(path, hidden=hidden), (f"{TEST} was read as a list of words for each image.",)


def write_benchmark(benchmark: Benchmark, folder: Folder) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    files = all_files(benchmark)
    for name in FILE_NAMES:
        if name in files:
            Path(folder, name).write_bytes(files[name])
        else:
            Path(folder, name).unlink(missing_ok=True)  # it would be read back as part of this benchmark


pack_benchmark = pack
__all__ = ["public_files"]
