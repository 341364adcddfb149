"""The table that every container is read into: a block of numbers, and columns of text beside it."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .numbers import to_number, to_text
from .wording import not_numbers

SAMPLE_ROWS = 30

Place = Callable[[int], str]
"""Says where in the file an item stands, such as "line 7"."""


def numbering() -> dict:
    """A dict that gives each new key the next number."""
    return defaultdict(itertools.count().__next__)


@dataclass(frozen=True)
class Column:
    """Cells of text. Each distinct text is kept once, and a cell is its index among them."""

    texts: Sequence[str]
    codes: np.ndarray
    heading: str = ""
    rows: np.ndarray | None = None
    """If a row may have any number of cells, as with lists of words: each cell's row, in rising order."""
    scores: np.ndarray | None = None
    """If such cells come with scores: each cell's. The heading is then that of the scores."""

    @classmethod
    def of(cls, cells: Iterable[str], heading: str = "") -> "Column":
        numbers = numbering()
        codes = np.fromiter(map(numbers.__getitem__, cells), np.int32)
        return cls(list(numbers), codes, heading)

    @classmethod
    def of_lists(
        cls, lists: Sequence[Collection[str]], scores: np.ndarray | None = None, heading: str = ""
    ) -> "Column":
        flat = cls.of(itertools.chain.from_iterable(lists))
        rows = np.repeat(np.arange(len(lists)), list(map(len, lists)))
        return cls(flat.texts, flat.codes, heading, rows, scores)

    def cells(self, stop: int | None = None) -> list[str]:
        return [self.texts[code] for code in self.codes[:stop].tolist()]

    def take(self, chosen: np.ndarray | slice, rows: np.ndarray | None = None) -> "Column":
        """The chosen cells, without the texts that none of them has."""
        codes = self.codes[chosen]
        used = np.bincount(codes, minlength=len(self.texts)) > 0
        texts = list(itertools.compress(self.texts, used.tolist()))
        return Column(texts, (np.cumsum(used) - 1)[codes], self.heading, rows)


@dataclass(frozen=True)
class Table:
    numbers: np.ndarray
    """Rows × the columns that are not text, NaN where a cell is no number. Numeric ids may be among them.
    A matrix of zeros and ones, or of scores from 0 up, may be a SciPy sparse array."""
    texts: Mapping[int, Column] = field(default_factory=dict)
    """The other columns, by their position in the whole table."""
    header: Sequence[str] | None = None
    """The headings of the columns of numbers."""
    place: Place = lambda row: f"row {row + 1}"
    bad_cells: Mapping[tuple[int, int], str] = field(default_factory=dict)
    """The text of the first few cells that are no number, by row and position."""
    from_text: bool = False
    """Whether it comes from text or a sheet, where a header of digits looks like a row of scores."""
    images_first: bool = False
    """Whether rows are images by convention, where the shape cannot tell."""
    quoted_rows: Collection[int] | None = None
    """For lists in text: those whose first cell stood in quotes, and so is meant as it is."""
    vocabulary: Sequence[str] | None = None
    """The words that the file declares, in its order."""
    notices: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    """What is wrong with the file, but does not keep its other problems from being found."""

    def __len__(self) -> int:
        return self.numbers.shape[0]

    @property
    def width(self) -> int:
        return self.numbers.shape[1] + len(self.texts)

    @cached_property
    def number_positions(self) -> list[int]:
        return [at for at in range(self.width) if at not in self.texts]

    def heading(self, at: int) -> str:
        if at in self.texts:
            return self.texts[at].heading
        return self.header[self.number_positions.index(at)] if self.header else ""

    def column_place(self, at: int) -> str:
        return f"column {at + 1}"

    def sample(self, at: int) -> list[str]:
        """A column's first cells."""
        if at in self.texts:
            return self.texts[at].cells(SAMPLE_ROWS)
        return list(map(to_text, self.values(at)[:SAMPLE_ROWS].tolist()))

    def column(self, at: int) -> Column:
        """Any column, as text."""
        if at in self.texts:
            return self.texts[at]
        distinct = np.unique(values := self.values(at))
        codes = np.searchsorted(distinct, values).astype(np.int32)
        return Column(list(map(to_text, distinct.tolist())), codes, self.heading(at))

    def values(self, at: int) -> np.ndarray:
        """Any column, as numbers."""
        if at in self.texts:
            return np.array([to_number(text) for text in self.texts[at].texts])[self.texts[at].codes]
        return self.numbers[:, self.number_positions.index(at)]

    def missing_numbers(self, values: np.ndarray, positions: Sequence[int], top: int = 0) -> tuple[str, ...]:
        """The refusal, if one is due, of `values`: the columns at `positions`, from row `top` on."""
        if values.dtype.kind != "f" or not values.size or not np.isnan(values.min()):
            return ()
        bad = np.isnan(values)
        cells = (
            (top + row, positions[column])
            for row in np.flatnonzero(bad.any(axis=1)).tolist()
            for column in np.flatnonzero(bad[row]).tolist()
        )
        examples = (
            (self.bad_cells.get((row, at), "NaN"), f"{self.place(row)}, {self.column_place(at)}")
            for row, at in cells
        )
        return (not_numbers(examples, int(bad.sum())),)


def table_of_lists(keys: Column, lists: Column, place: Place) -> Table:
    return Table(np.empty((len(keys.codes), 0)), {0: keys, 1: lists}, place=place)
