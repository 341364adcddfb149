"""A benchmark in memory: its public catalog, kept apart from its truth."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ..errors import BenchmarkError

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

FEEDBACK, HELD_BACK, WHOLE = "feedback", "held-back", "whole"


@dataclass(frozen=True, eq=False)
class Labels:
    """Which words each named row (an image or a category) has, as distinct pairs sorted by row."""

    names: tuple[str, ...]
    rows: Indices
    words: Indices

    def select(self, chosen: Mask) -> "Labels":
        """The labels of the chosen rows, which are numbered anew."""
        kept, new_rows = chosen[self.rows], np.cumsum(chosen) - 1
        return Labels(tuple(compress(self.names, chosen)), new_rows[self.rows[kept]], self.words[kept])


@dataclass(frozen=True, eq=False)
class ImagesByWord:
    """Pairs of a test image and an evaluated word, sorted by word. `starts` says where each word's begin."""

    columns: Indices
    """The evaluated words, as places in the vocabulary."""
    rows: Indices
    words: Indices
    """Each pair's word, as a place in `columns`."""
    starts: Indices

    @cached_property
    def counts(self) -> Indices:
        return np.diff(self.starts)

    @cached_property
    def cells(self) -> tuple[Indices, Indices]:
        """Each pair's row and column in a matrix of images × the whole vocabulary."""
        return self.rows, self.columns.repeat(self.counts)


@dataclass(frozen=True, eq=False)
class Catalog:
    """All that reading a prediction file may know. It holds no hidden label, so no message can leak one."""

    images: tuple[str, ...]
    columns: tuple[str, ...]
    """The vocabulary or the categories, in official order."""
    label: str = "word"
    """What a column stands for, as messages call it."""
    subsets: tuple[tuple[str, Indices], ...] = ()
    """Narrower sets of columns that a bare matrix may have, by name, such as "training"."""
    longest_list: int | None = None
    """How many of a list's words count, and how many ones a 0/1 matrix may have in a row. None is any."""


@dataclass(frozen=True, eq=False)
class Benchmark:
    words: tuple[str, ...]
    test: Labels
    train: Labels | None = None
    categories: Labels | None = None
    test_categories: Indices | None = None
    """Each test image's category, as an index into `categories`."""
    hidden: bool = False
    """Whether the test labels are secret from whoever made the predictions."""
    ignored: Labels | None = None
    """Pairs that count neither way, such as VOC's "difficult" ones. Its rows are those of `test`."""
    feedback: Mask | None = None
    """For each test image, whether it is in the feedback part. The others are held back."""
    protocol: str | None = None
    """The key of the protocol that it is scored by, unless another is asked for."""

    def __repr__(self) -> str:
        return f"<Benchmark of {len(self.test.names):,} test images and {len(self.words):,} words>"

    @cached_property
    def relevant(self) -> Labels:
        """The test labels that count: those that are not ignored."""
        if self.ignored is None:
            return self.test
        test, ignored = (labels.rows * len(self.words) + labels.words for labels in (self.test, self.ignored))
        kept = ~np.isin(test, ignored)
        return Labels(self.test.names, self.test.rows[kept], self.test.words[kept])

    @cached_property
    def evaluated_words(self) -> Indices:
        """The words that occur in the test labels and, where there are any, in the training labels."""
        occurs = self.image_counts(self.relevant) > 0
        return np.flatnonzero(occurs if self.train is None else occurs & (self.image_counts(self.train) > 0))

    def image_counts(self, labels: Labels) -> Indices:
        """For each word of the vocabulary, how many rows of `labels` have it."""
        return np.bincount(labels.words, minlength=len(self.words))

    @cached_property
    def relevant_by_word(self) -> ImagesByWord:
        return self._by_word(self.relevant)

    @cached_property
    def ignored_by_word(self) -> ImagesByWord:
        nothing = np.empty(0, np.intp)
        return self._by_word(self.ignored or Labels(self.test.names, nothing, nothing))

    def _by_word(self, labels: Labels) -> ImagesByWord:
        columns = self.evaluated_words
        kept = np.isin(np.arange(len(self.words)), columns)[labels.words]
        # NumPy sorts 16-bit integers by radix, in linear time.
        order = labels.words[kept].astype(np.min_scalar_type(len(self.words))).argsort(kind="stable")
        counts = self.image_counts(labels)[columns]
        words = np.repeat(np.arange(len(columns)), counts)
        return ImagesByWord(columns, labels.rows[kept][order], words, np.concatenate([[0], counts.cumsum()]))

    def images_in(self, part: str) -> Mask:
        """Which test images are in the feedback part, or in the held-back part."""
        if part not in (FEEDBACK, HELD_BACK):
            raise BenchmarkError(f"There is no part {part!r}. Use {FEEDBACK}, {HELD_BACK} or {WHOLE}.")
        if self.feedback is None:
            raise BenchmarkError(f"This benchmark has no test-parts.csv, so it has no {part} part.")
        return self.feedback if part == FEEDBACK else ~self.feedback

    def part(self, name: str) -> "Benchmark":
        """The feedback or held-back images as a benchmark of their own, or the whole benchmark."""
        if name == WHOLE:
            return self
        if name not in self._parts:
            images = self.images_in(name)
            self._parts[name] = replace(
                self,
                test=self.test.select(images),
                ignored=self.ignored and self.ignored.select(images),
                test_categories=None if self.test_categories is None else self.test_categories[images],
                feedback=None,
            )
        return self._parts[name]

    @cached_property
    def _parts(self) -> dict[str, "Benchmark"]:
        return {}
