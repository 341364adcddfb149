"""A benchmark in memory: its public catalog, kept apart from its truth."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..errors import BenchmarkError
from ..protocols import ANNOTATION, CATEGORIZATION, PROTOCOLS

Indices = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Labels:
    """Which words each named row (an image or a category) has, as distinct pairs sorted by row."""

    names: tuple[str, ...]
    rows: Indices
    words: Indices


@dataclass(frozen=True, eq=False)
class Catalog:
    """All that reading a prediction file may know. It holds no hidden label, so no message can leak one."""

    images: tuple[str, ...]
    columns: tuple[str, ...]
    """The vocabulary or the categories, in official order."""
    label: str = "word"
    subsets: tuple[tuple[str, Indices], ...] = ()
    """Narrower sets of columns that a bare matrix may have, by name, such as "training"."""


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

    @property
    def protocols(self) -> tuple[str, ...]:
        """The keys of the protocols that this benchmark has the truth for."""
        if self.categories is None or self.test_categories is None:
            return (ANNOTATION.key,)
        return (ANNOTATION.key, CATEGORIZATION.key)

    @cached_property
    def evaluated_words(self) -> Indices:
        """The words that occur in the test labels and, where there are any, in the training labels."""
        in_test = np.unique(self.test.words)
        return in_test if self.train is None else np.intersect1d(in_test, self.train.words)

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
        catalogs = {ANNOTATION.key: Catalog(self.test.names, self.words, ANNOTATION.label, narrower)}
        if self.categories is not None:
            catalogs[CATEGORIZATION.key] = Catalog(
                self.test.names, self.categories.names, CATEGORIZATION.label
            )
        return catalogs
