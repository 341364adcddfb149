"""A benchmark in memory: its public catalog, kept apart from its truth."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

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
    hidden: bool = False
    """Whether the test labels are secret from whoever made the predictions."""
