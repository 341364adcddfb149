"""Loading a benchmark by its name or from its files, and writing one to a folder."""

import difflib
import os
from dataclasses import replace
from pathlib import Path

from .benchmarks import public
from .benchmarks.model import Benchmark, Catalog
from .benchmarks.stored import CATEGORIES, FILE_NAMES, TEST_CATEGORIES, all_files
from .errors import BenchmarkError
from .protocols import Protocol, protocol_for
from .reading.folders import read_folder

Source = str | os.PathLike[str]


def load_benchmark(folder_or_zip: Source, *, hidden: bool = False) -> Benchmark:
    """Load a public benchmark by its name, or a folder, an archive of one, or a single file of labels.

    Raises `BenchmarkError` with every problem. No message quotes a test label.
    """
    return read_benchmark(folder_or_zip, hidden=hidden)[0]


def read_benchmark(source: Source, *, hidden: bool = False) -> tuple[Benchmark, tuple[str, ...]]:
    """The same, with sentences that say how the files were read."""
    benchmark, notices = _read(source)
    if benchmark.categories is not None and benchmark.test_categories is None:
        raise BenchmarkError(f"{TEST_CATEGORIES} is missing, which {CATEGORIES} needs.")
    if not len(benchmark.test.words):
        raise BenchmarkError("The test labels list images but no words. Write lines like image,word,word.")
    if not len(benchmark.evaluated_words):
        raise BenchmarkError("No word occurs in both the test and the training labels, so none is evaluated.")
    return replace(benchmark, hidden=hidden), notices


def load_catalog(source: Source, protocol: str | None = None) -> tuple[Catalog, Protocol]:
    """What a prediction file must fit, and the protocol that says so. A board's public files are enough."""
    benchmark, _ = _read(source)
    if not benchmark.words:
        raise BenchmarkError("words.txt is missing.")
    chosen = protocol_for(benchmark, protocol)
    return chosen.catalog(benchmark), chosen


def write_benchmark(benchmark: Benchmark, folder: Source) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    files = all_files(benchmark)
    for name in FILE_NAMES:
        if name in files:
            Path(folder, name).write_bytes(files[name])
        else:
            Path(folder, name).unlink(missing_ok=True)  # it would be read back as part of this benchmark


def _read(source: Source) -> tuple[Benchmark, tuple[str, ...]]:
    if named := public.named(source):
        return named.load(), ()
    if not (path := Path(source)).exists():
        close = difflib.get_close_matches(path.name.lower(), public.PUBLIC_BENCHMARKS, n=2)
        raise BenchmarkError(
            f"There is no benchmark folder or file called {path.name}. "
            + (f"Did you mean {' or '.join(close)}? " if close else "")
            + f"The public benchmarks are {', '.join(public.PUBLIC_BENCHMARKS)}."
        )
    return read_folder(path)
