"""A benchmark in memory: its public catalog, kept apart from its truth."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ..errors import BenchmarkError
from ..protocols import ANNOTATION, CATEGORIZATION, PROTOCOLS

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

    def images_in(self, part: str) -> Mask:
        """Which test images are in the feedback part, or in the held-back part."""
        if part not in (FEEDBACK, HELD_BACK):
            raise BenchmarkError(f"There is no part {part!r}. Use {FEEDBACK}, {HELD_BACK} or {WHOLE}.")
        if self.feedback is None:
            raise BenchmarkError(f"This benchmark has no test-parts.csv, so it has no {part} part.")
        return self.feedback if part == FEEDBACK else ~self.feedback

    def select(self, images: Mask) -> "Benchmark":
        """The chosen test images, as a benchmark of their own."""
        return replace(
            self,
            test=self.test.select(images),
            ignored=self.ignored and self.ignored.select(images),
            test_categories=None if self.test_categories is None else self.test_categories[images],
            feedback=None,
        )

    @property
    def protocols(self) -> tuple[str, ...]:
        """The keys of the protocols that this benchmark has the truth for."""
        if self.categories is None or self.test_categories is None:
            return (ANNOTATION.key,)
        return (ANNOTATION.key, CATEGORIZATION.key)

    def catalog(self, protocol: str = ANNOTATION.key) -> Catalog:
        if protocol not in PROTOCOLS:
            raise BenchmarkError(f"There is no protocol {protocol!r}. Use {' or '.join(PROTOCOLS)}.")
        if protocol not in self._catalogs:
            raise BenchmarkError(f"This benchmark has no categories.csv, which {protocol} needs.")
        return self._catalogs[protocol]

    @cached_property
    def _catalogs(self) -> dict[str, Catalog]:
        subsets = []
        if self.train is not None:
            subsets.append(("training", np.unique(self.train.words)))
        if not self.hidden and len(self.evaluated_words):
            subsets.append(("evaluated", self.evaluated_words))
        narrower = tuple(subset for subset in subsets if len(subset[1]) < len(self.words))
        catalogs = {ANNOTATION.key: Catalog(self.test.names, self.words, ANNOTATION.label, narrower, 5)}
        if self.categories is not None:
            catalogs[CATEGORIZATION.key] = Catalog(
                self.test.names, self.categories.names, CATEGORIZATION.label, (), 5
            )
        return catalogs
