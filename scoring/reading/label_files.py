"""Parsing a benchmark's files. Messages reach pages and logs, so they quote nothing from a test file."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..benchmarks.model import Indices
from ..errors import BenchmarkError, PredictionError
from .folder_files import CATEGORIES, TEST, TEST_CATEGORIES, WORDS, read_lines
from .forms.margins import is_id_heading
from .matching import nearest
from .names import Names, fold, image_spellings
from .text.dialect import choose_delimiter, split
from .text.sample import cells_of, is_blank
from .wording import EXAMPLES, quote, some

_HEADING = re.compile(
    r"((key)?words?|labels?|tags?|annotations?|categor(y|ies)|class|v|var|)[ _]?\d*|…|\.\.\."
)
_COMMENT = re.compile(r"\s*(#+(\s|$)|#[^,;\t]*\s|sep=.$)")


class LabelFiles:
    def __init__(self, source: Path) -> None:
        self._lines = read_lines(source)
        self._places: dict[tuple[str, str], list[str]] = defaultdict(list)
        self.words = self._read_words()
        self._vocabulary = Names(self.words, "word")

    def labels(self, file: str) -> dict[str, list[str]]:
        """Each row's name and words; empty if the benchmark has no such file."""
        labels: dict[str, list[str]] = {}
        seen: dict[str, int] = {}
        for line, (name, *words) in self._rows(file, self._vocabulary):
            if not name:
                self._note(file, "the line starts without a name", line)
            elif seen.setdefault(fold(name), line) != line:
                self._note(
                    file, "the name is repeated; give each one line", line, f"as on line {seen[fold(name)]}"
                )
            labels[name] = []
            for word in filter(None, words):
                if (index := self._vocabulary.find(word)) >= 0:
                    labels[name].append(self.words[index])
                else:
                    self._note_unknown(file, line, word)
        if file in self._lines and not labels:
            self._note(file, "the file is empty", 1)
        return labels

    def test_categories(self, test: dict[str, list[str]], categories: dict[str, list[str]]) -> Indices | None:
        if (CATEGORIES in self._lines) != (TEST_CATEGORIES in self._lines):
            raise BenchmarkError(
                *self._problems(), f"{CATEGORIES} and {TEST_CATEGORIES} go together; one is missing."
            )
        if not categories:
            return None
        images, known = Names(list(test), "image", image_spellings), Names(list(categories), "category")
        found = np.full(len(test), -1, dtype=np.intp)
        seen: dict[int, int] = {}
        for line, (name, *rest) in self._rows(TEST_CATEGORIES, known):
            if (image := images.find(name)) < 0:
                self._note(TEST_CATEGORIES, f"the image is not in {TEST}", line)
            elif seen.setdefault(image, line) != line:
                self._note(TEST_CATEGORIES, "the image is repeated", line, f"as on line {seen[image]}")
            elif len(rest) != 1 or (category := known.find(rest[0])) < 0:
                self._note(TEST_CATEGORIES, f"the image needs exactly one category from {CATEGORIES}", line)
            else:
                found[image] = category
        for image in sorted(set(range(len(test))) - seen.keys()):
            self._places[TEST_CATEGORIES, "this image has no line"].append(
                f"image number {image + 1} of {TEST}"
            )
        return found

    def refuse_if_wrong(self) -> None:
        if self._places:
            raise BenchmarkError(*self._problems())

    def _problems(self) -> list[str]:
        return [
            f"{file}, {some(places, len(places))}: {problem}."
            for (file, problem), places in self._places.items()
        ]

    def _note(self, file: str, problem: str, line: int, detail: str = "") -> None:
        self._places[file, problem].append(f"line {line}" + (f" ({detail})" if detail else ""))

    def _note_unknown(self, file: str, line: int, word: str) -> None:
        problem = f"a word is not in {WORDS}; add it there or correct it"
        shown = file != TEST and len(self._places[file, problem]) < EXAMPLES
        self._note(file, problem, line, quote(word) + nearest(word, self._vocabulary) if shown else "")

    def _read_words(self) -> tuple[str, ...]:
        lines: dict[str, int] = {}
        words = []
        for line, text in self._content(WORDS):
            word = text.strip().rstrip(",;").strip()
            word = word[1:-1].strip() if len(word) > 2 and word[0] == word[-1] == '"' else word
            if lines.setdefault(fold(word), line) == line:
                words.append(word)
            else:
                self._note(
                    WORDS, "the word is repeated", line, f"{quote(word)}, as on line {lines[fold(word)]}"
                )
        if not words:
            raise BenchmarkError(f"{WORDS} is empty. List the vocabulary, one word a line.")
        return tuple(words)

    def _content(self, file: str) -> list[tuple[int, str]]:
        lines = enumerate(self._lines.get(file, ()), 1)
        return [(line, text) for line, text in lines if not is_blank(text) and not _COMMENT.match(text)]

    def _rows(self, file: str, known: Names) -> Iterator[tuple[int, list[str]]]:
        """Each line's number and cells, below any title and header."""
        lines = self._content(file)
        sample = [text for _, text in lines[:: len(lines) // 30 + 1]]
        delimiter = choose_delimiter(sample, known.__contains__)
        if not any(cell in known for text in sample for cell in split(text[:300], delimiter)[1:]):
            delimiter = next((mark for mark in ",;\t" if any(mark in text for text in sample)), ",")
        try:
            rows = [(line, text, cells_of(text, delimiter, known)) for line, text in lines]
        except (PredictionError, csv.Error):
            raise BenchmarkError(
                f"{file}: its cells cannot be told apart. Separate them with commas."
            ) from None
        start = next((at + 1 for at, (_, _, cells) in enumerate(rows[:10]) if _is_header(cells)), 0)
        if any(cell in known for _, _, cells in rows[: max(start - 1, 0)] for cell in cells[1:]):
            start = 0
        rows = rows[start:]
        # Where lines have words, one without, at either end and unlike their names, may be no image at all.
        usual = {_look(cells[0]) for _, _, cells in rows[:1_000] if len(cells) > 1}
        for at, (line, text, cells) in enumerate(rows):
            quoted = text.lstrip().startswith('"')
            pieces = re.split(r"[,;\t|]" if file == CATEGORIES else r"[,;\t|: ]", cells[0])
            at_edge = len(cells) == 1 and (at < 3 or at == len(rows) - 1)
            if text.count('"') % 2:
                self._note(file, "a quotation mark is left open", line)
            elif not quoted and len(pieces) > 1 and pieces[-1] in known:
                # Taken as part of the name, the label would be published with the ids.
                self._note(file, "the name runs into a label; put a comma between, or quote the name", line)
            elif not quoted and at_edge and usual and _look(cells[0]) not in usual:
                self._note(
                    file, "this could be a title or a name; start a title with “# ”, or quote a name", line
                )
            yield line, cells


def _look(name: str) -> str:
    """The kinds of character in a name, in order: img_12 and pic_7 look alike."""
    return re.sub(r"[A-Z]+", "A", re.sub(r"[a-z]+", "a", re.sub(r"\d+", "9", name)))


def _is_header(cells: list[str]) -> bool:
    first, *rest = map(fold, cells)
    named = first in ("category", "v1") or (
        is_id_heading(first) and (len(first) > 1 or (not first and bool(rest)))
    )
    return named and all(_HEADING.fullmatch(cell) for cell in rest)
