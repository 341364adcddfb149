"""Finding a benchmark's files in a folder or a zip, and making text of them."""

import json
import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePosixPath

from ..errors import BenchmarkError
from .faults import blaming_the_input
from .zips import is_litter, is_zip, real_members

WORDS, TEST, TRAIN = "words.txt", "test.csv", "train.csv"
CATEGORIES, TEST_CATEGORIES = "categories.csv", "test-categories.csv"
MAX_BENCHMARK_BYTES = 100_000_000
MAX_LINES = 2_000_000

_NAMES = (WORDS, TEST, TRAIN, CATEGORIES, TEST_CATEGORIES)
_Found = list[tuple[str, int, Callable[[], bytes]]]


def read_lines(source: Path) -> dict[str, list[str]]:
    """The lines of each file that the benchmark has, by its standard name."""
    if source.is_dir():
        paths = [path for path in source.iterdir() if path.is_file()]
        if not any(_standard(path.name) == WORDS for path in paths):
            paths = [path for path in source.glob("*/*") if path.is_file()]
        named = [(path.relative_to(source).as_posix(), path) for path in paths]
        return _read(
            [(name, path.stat().st_size, path.read_bytes) for name, path in named if not is_litter(name)]
        )
    if not source.is_file():
        raise BenchmarkError(f"There is no benchmark folder or zip called {source.name}.")
    _check_size(source.stat().st_size)
    with source.open("rb") as file:
        if not is_zip(file.read(4)):
            raise BenchmarkError(f"A benchmark is a folder or a zip, with {WORDS} and {TEST} in it.")
        damaged = "The zip is damaged, cut off or has a password. Pack the folder again."
        with blaming_the_input(damaged, BenchmarkError), zipfile.ZipFile(file) as archive:
            members = real_members(archive)
            return _read(
                [(each.filename, each.file_size, partial(_unpack, archive, each)) for each in members]
            )


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    with archive.open(member) as stream:
        return stream.read(member.file_size + 1)  # unlike read(), never inflates more than was declared


def _standard(path: str) -> str:
    return PurePosixPath(path.replace("\\", "/")).name.lower().replace("_", "-")


def _check_size(size: int) -> None:
    if size > MAX_BENCHMARK_BYTES:
        raise BenchmarkError(
            f"The benchmark is larger than the limit of {MAX_BENCHMARK_BYTES // 10**6} MB, packed or "
            "unpacked. It needs the labels alone, without the images."
        )


def _read(found: _Found) -> dict[str, list[str]]:
    present = [_standard(path) for path, _, _ in found]
    problems = [f"{name} is missing." for name in (WORDS, TEST) if name not in present]
    problems += [
        f"There is more than one {name}. Keep one benchmark." for name in _NAMES if present.count(name) > 1
    ]
    for name in _NAMES:
        # Training labels that went unnoticed would change which words are evaluated.
        stem = name.partition(".")[0] + "."
        if name not in present and any(other.startswith(stem) for other in present):
            problems.append(f"A file is called like {name} but ends differently. Save it as {name}.")
    if problems:
        raise BenchmarkError(*problems)
    wanted = [
        (name, size, read) for name, (_, size, read) in zip(present, found, strict=True) if name in _NAMES
    ]
    _check_size(sum(size for _, size, _ in wanted))
    return {name: _lines(name, read()) for name, _, read in wanted}


def _lines(name: str, content: bytes) -> list[str]:
    text = (
        content.decode(json.detect_encoding(content), errors="replace")
        .replace("\r\n", "\n")
        .replace("\r", "\n")
    )
    for mark in "\0\ufffd":
        if (at := text.find(mark)) >= 0:
            line = text.count("\n", 0, at) + 1
            raise BenchmarkError(f"{name}, line {line}: this is not UTF-8 text. Save the file as UTF-8.")
    if text.count("\n") > MAX_LINES:
        raise BenchmarkError(f"{name} has more than the limit of {MAX_LINES:,} lines.")
    return text.split("\n")
