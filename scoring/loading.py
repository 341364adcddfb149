"""Benchmark folders and their zips: loading, writing and packing."""

import csv
import io
import os
import re
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from .benchmarks.model import Benchmark, Catalog, Labels
from .errors import BenchmarkError
from .protocols import ANNOTATION
from .reading.folder_files import CATEGORIES, TEST, TEST_CATEGORIES, TRAIN, WORDS
from .reading.label_files import LabelFiles

Folder = str | os.PathLike[str]


def load_benchmark(folder_or_zip: Folder, *, hidden: bool = False) -> Benchmark:
    """Load a benchmark, or raise `BenchmarkError` with every problem. No message quotes a test label."""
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


def public_files(benchmark: Benchmark) -> dict[str, bytes]:
    """The files that anybody may have: no test label is in them."""
    files = {
        WORDS: "".join(f"{word}\n" for word in benchmark.words).encode(),
        TEST: _csv(([name] for name in benchmark.test.names), labelled=False),
    }
    for name, labels in ((TRAIN, benchmark.train), (CATEGORIES, benchmark.categories)):
        if labels is not None:
            files[name] = _labels_csv(labels, benchmark.words)
    return files


def write_benchmark(benchmark: Benchmark, folder: Folder) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    files = _all_files(benchmark)
    for name, content in files.items():
        Path(folder, name).write_bytes(content)
    for name in {TRAIN, CATEGORIES, TEST_CATEGORIES} - files.keys():
        Path(folder, name).unlink(missing_ok=True)  # it would be read back as part of this benchmark


def pack_benchmark(benchmark: Benchmark) -> bytes:
    """A zip whose bytes depend on the labels alone. It is not compressed, as zlib builds differ."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in sorted(_all_files(benchmark).items()):
            member = zipfile.ZipInfo(name)
            member.create_system = 3
            member.external_attr = 0o644 << 16
            archive.writestr(member, content)
    return packed.getvalue()


def _all_files(benchmark: Benchmark) -> dict[str, bytes]:
    files = public_files(benchmark) | {TEST: _labels_csv(benchmark.test, benchmark.words)}
    if benchmark.categories is not None and benchmark.test_categories is not None:
        categories = (benchmark.categories.names[index] for index in benchmark.test_categories)
        files[TEST_CATEGORIES] = _csv(zip(benchmark.test.names, categories, strict=True))
    return files


def _labels_csv(labels: Labels, words: Sequence[str]) -> bytes:
    rows = [[name] for name in labels.names]
    order = np.lexsort((labels.words, labels.rows))
    for row, word in zip(labels.rows[order].tolist(), labels.words[order].tolist(), strict=True):
        rows[row].append(words[word])
    return _csv(rows)


def _csv(rows: Iterable[Sequence[str]], *, labelled: bool = True) -> bytes:
    text = io.StringIO()
    plain = csv.writer(text, lineterminator="\n")
    quoted = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in rows:
        # Unquoted, these would read back as a comment, a title or other separators.
        doubtful = (
            re.search(r"[#: ]", row[0]) or re.search(r"[;|\t]", "".join(row)) or (labelled and len(row) == 1)
        )
        (quoted if doubtful else plain).writerow(row)
    return text.getvalue().encode()
