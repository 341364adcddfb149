"""The stored form of a benchmark: the files of a benchmark folder, always written in the same way.

The site knows a version of the truth by the hash of these bytes, so they must never change for the same
labels. `unpack` reads this form alone, so that no tolerance for users' files can change what it means.
"""

import csv
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

import numpy as np

from .model import FEEDBACK, HELD_BACK, Benchmark, Indices, Labels

WORDS, TEST, TRAIN = "words.txt", "test.csv", "train.csv"
IGNORED, PARTS = "test-ignored.csv", "test-parts.csv"
CATEGORIES, TEST_CATEGORIES = "categories.csv", "test-categories.csv"
FILE_NAMES = (WORDS, TEST, TRAIN, IGNORED, PARTS, CATEGORIES, TEST_CATEGORIES)

# Unquoted, these would look like a comment, a title or other separators to whoever reads the files.
_DOUBTFUL_NAME, _DOUBTFUL_CELL = re.compile(r"[#: ]"), re.compile(r"[;|\t]")


def pack(benchmark: Benchmark) -> bytes:
    """A zip whose bytes depend on the labels alone. It is not compressed, as zlib builds differ."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in sorted(all_files(benchmark).items()):
            member = zipfile.ZipInfo(name)
            member.create_system = 3
            member.external_attr = 0o644 << 16
            archive.writestr(member, content)
    return packed.getvalue()


def unpack(packed: bytes, *, hidden: bool = False) -> Benchmark:
    """The benchmark that `pack` was given. Anything else raises `ValueError`, which quotes no label."""
    try:
        with zipfile.ZipFile(io.BytesIO(packed)) as archive:
            return _parse({name: archive.read(name).decode() for name in archive.namelist()}, hidden)
    except (zipfile.BadZipFile, csv.Error, LookupError, ValueError):
        raise ValueError("The stored benchmark is damaged.") from None


def public_files(benchmark: Benchmark) -> dict[str, bytes]:
    """The files that anybody may have: no test label is in them."""
    return _without_test(benchmark) | {TEST: _csv(([name] for name in benchmark.test.names), labelled=False)}


def all_files(benchmark: Benchmark) -> dict[str, bytes]:
    images = benchmark.test.names
    files = _without_test(benchmark) | {TEST: _csv(_rows(benchmark.test, benchmark.words))}
    if benchmark.ignored is not None and len(benchmark.ignored.words):
        files[IGNORED] = _csv(row for row in _rows(benchmark.ignored, benchmark.words) if len(row) > 1)
    if benchmark.feedback is not None:
        parts = (FEEDBACK if feedback else HELD_BACK for feedback in benchmark.feedback.tolist())
        files[PARTS] = _csv(zip(images, parts, strict=True))
    if benchmark.categories is not None and benchmark.test_categories is not None:
        categories = (benchmark.categories.names[index] for index in benchmark.test_categories)
        files[TEST_CATEGORIES] = _csv(zip(images, categories, strict=True))
    return files


def labels_of_pairs(names: Sequence[str], rows: Indices, words: Indices) -> Labels:
    """Labels in their one order, from pairs that may be repeated or in any order."""
    width = int(words.max(initial=0)) + 1
    pairs = np.sort(rows.astype(np.intp) * width + words)
    return Labels(tuple(names), *np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], width))


def _without_test(benchmark: Benchmark) -> dict[str, bytes]:
    files = {WORDS: "".join(f"{word}\n" for word in benchmark.words).encode()}
    for name, labels in ((TRAIN, benchmark.train), (CATEGORIES, benchmark.categories)):
        if labels is not None:
            files[name] = _csv(_rows(labels, benchmark.words))
    return files


def _rows(labels: Labels, words: Sequence[str]) -> Iterator[list[str]]:
    ordered = labels_of_pairs(labels.names, labels.rows, labels.words)
    cells = np.array(words, dtype=object)[ordered.words].tolist()
    starts = np.searchsorted(ordered.rows, np.arange(len(labels.names) + 1)).tolist()
    for name, (start, end) in zip(labels.names, pairwise(starts), strict=True):
        yield [name, *cells[start:end]]


def _csv(rows: Iterable[Sequence[str]], *, labelled: bool = True) -> bytes:
    text = io.StringIO()
    plain = csv.writer(text, lineterminator="\n")
    quoted = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_ALL)
    for row in rows:
        doubtful = _DOUBTFUL_NAME.search(row[0]) or _DOUBTFUL_CELL.search("".join(row))
        (quoted if doubtful or (labelled and len(row) == 1) else plain).writerow(row)
    return text.getvalue().encode()


def _parse(files: dict[str, str], hidden: bool) -> Benchmark:
    if not files.keys() <= set(FILE_NAMES):
        raise ValueError("An unknown file.")
    words = tuple(files[WORDS].split("\n")[:-1])
    test = _labels(files[TEST], words)
    train, categories, ignored = (
        _labels(files[name], words) if name in files else None for name in (TRAIN, CATEGORIES, IGNORED)
    )
    if ignored is not None:
        ignored = Labels(test.names, _indices(ignored.names, test.names)[ignored.rows], ignored.words)
    test_categories = feedback = None
    if categories is not None and TEST_CATEGORIES in files:
        test_categories = _one_each(files[TEST_CATEGORIES], test, categories.names)
    if PARTS in files:
        feedback = _one_each(files[PARTS], test, (HELD_BACK, FEEDBACK)) == 1
    return Benchmark(words, test, train, categories, test_categories, hidden, ignored, feedback)


def _labels(text: str, words: Sequence[str]) -> Labels:
    names, lengths = [], []

    def lists() -> Iterator[list[str]]:
        for name, *cells in csv.reader(io.StringIO(text, newline=""), strict=True):
            names.append(name)
            lengths.append(len(cells))
            yield cells

    found = _indices(chain.from_iterable(lists()), words)
    return Labels(tuple(names), np.repeat(np.arange(len(names)), lengths), found)


def _one_each(text: str, test: Labels, choices: Sequence[str]) -> Indices:
    labels = _labels(text, choices)
    if labels.names != test.names or not np.array_equal(labels.rows, np.arange(len(test.names))):
        raise ValueError("Not one value for each test image.")
    return labels.words


def _indices(given: Iterable[str], official: Sequence[str]) -> Indices:
    index = {name: number for number, name in enumerate(official)}
    return np.fromiter(map(index.__getitem__, given), np.intp)
