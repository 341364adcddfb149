"""Parsing the files of a benchmark folder. Messages reach pages and logs, so they quote no test label."""

import csv
import zipfile
from pathlib import Path

import numpy as np

from ..benchmark import Indices
from ..errors import BenchmarkError

WORDS, TEST, TRAIN = "words.txt", "test.csv", "train.csv"
CATEGORIES, TEST_CATEGORIES = "categories.csv", "test-categories.csv"


class LabelFiles:
    def __init__(self, source: Path) -> None:
        if source.is_dir():
            self.files = {path.name: path.read_bytes() for path in source.iterdir() if path.is_file()}
        elif zipfile.is_zipfile(source):
            with zipfile.ZipFile(source) as archive:
                self.files = {Path(name).name: archive.read(name) for name in archive.namelist()}
        else:
            raise BenchmarkError("The benchmark is neither a folder nor a zip.")
        if WORDS not in self.files or TEST not in self.files:
            raise BenchmarkError(f"A benchmark needs {WORDS} and {TEST}.")
        self.words = tuple(self.files[WORDS].decode("utf-8-sig").splitlines())
        self.problems: list[str] = []

    def labels(self, name: str) -> dict[str, list[str]]:
        rows = csv.reader(self.files.get(name, b"").decode("utf-8-sig").splitlines())
        return {row[0]: row[1:] for row in rows if row}

    def test_categories(self, test: dict[str, list[str]], categories: dict[str, list[str]]) -> Indices | None:
        if not (given := self.labels(TEST_CATEGORIES)):
            return None
        index = {name: number for number, name in enumerate(categories)}
        return np.array([index[given[image][0]] for image in test], dtype=np.intp)

    def refuse_if_wrong(self) -> None:
        if self.problems:
            raise BenchmarkError(*self.problems)
