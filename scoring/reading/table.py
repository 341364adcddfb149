"""The table that every container is read into: a block of numbers, and text beside it."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from .numbers import to_number, to_text
from .wording import count, quote, some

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

    @classmethod
    def of(cls, cells: Iterable[str], heading: str = "") -> "Column":
        numbers = numbering()
        codes = np.fromiter(map(numbers.__getitem__, cells), np.int32)
        return cls(list(numbers), codes, heading)

    def cells(self, stop: int | None = None) -> list[str]:
        return list(map(self.texts.__getitem__, self.codes[:stop].tolist()))

    def take(self, chosen: np.ndarray | slice) -> "Column":
        """The chosen cells, without the texts that none of them has."""
        used = np.bincount(self.codes[chosen], minlength=len(self.texts)) > 0
        texts = list(itertools.compress(self.texts, used.tolist()))
        return Column(texts, (np.cumsum(used) - 1)[self.codes[chosen]], self.heading)


@dataclass(frozen=True)
class Lists:
    """Rows of text that may differ in length."""

    cells: Column
    lengths: np.ndarray
    are_words: bool = False
    """Whether a cell is known to be one word, as in a JSON list. Otherwise it may hold several."""
    quoted: Collection[int] | None = None
    """In a text file, the rows whose first cell stood in quotes, and so is meant as it is."""

    @classmethod
    def of(cls, rows: Sequence[Collection[str]], are_words: bool = False) -> "Lists":
        lengths = np.fromiter(map(len, rows), np.intp, len(rows))
        return cls(Column.of(itertools.chain.from_iterable(rows)), lengths, are_words)


@dataclass(frozen=True)
class Table:
    numbers: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))
    """Rows × the columns that are not text, NaN where a cell is no number. Numeric ids may be among them.
    A matrix of zeros and ones, or of scores from 0 up, may be a SciPy sparse array."""
    texts: Mapping[int, Column] = field(default_factory=dict)
    """The other columns, by their position in the whole table."""
    header: Sequence[str] | None = None
    """The headings of the numbers, or of the lists."""
    place: Place = lambda row: f"row {row + 1}"
    lists: Lists | None = None
    """The content of a table that has no columns."""
    bad_cells: Mapping[tuple[int, int], str] = field(default_factory=dict)
    """The text of the first few cells that are no number, by row and position."""
    from_text: bool = False
    """Whether it comes from text or a sheet, where a header of digits looks like a row of scores."""
    images_first: bool = False
    """Whether rows are images by convention, where the shape cannot tell."""
    vocabulary: Sequence[str] | None = None
    """The words that the file declares, in its order."""
    notices: tuple[str, ...] = ()
    problems: tuple[str, ...] = ()
    """What is wrong with the file, but does not keep its other problems from being found."""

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

    def column(self, at: int, stop: int | None = None) -> Column:
        """Any column as text, down to the row `stop`."""
        if at in self.texts:
            return self.texts[at]
        distinct = np.unique(values := self.values(at)[:stop])
        texts = list(map(to_text, distinct.tolist()))
        return Column(texts, np.searchsorted(distinct, values), self.heading(at))

    def sample(self, at: int) -> list[str]:
        return self.column(at, SAMPLE_ROWS).cells(SAMPLE_ROWS)

    def values(self, at: int) -> np.ndarray:
        """Any column as numbers."""
        if at in self.texts:
            return np.array([to_number(text) for text in self.texts[at].texts])[self.texts[at].codes]
        return self.numbers[:, self.number_positions.index(at)]

    def missing_numbers(self, values: np.ndarray, positions: Sequence[int], top: int = 0) -> tuple[str, ...]:
        """The refusal, if one is due, of `values`: the columns at `positions`, from row `top` on."""
        is_floats = isinstance(values, np.ndarray) and values.dtype.kind == "f"
        if not is_floats or not np.isnan(values.min(initial=0)):
            return ()
        bad = np.isnan(values)
        examples = (
            f"{quote(text) if text else 'empty'} ({self.place(top + row)}, column {positions[column] + 1})"
            for row in np.flatnonzero(bad.any(axis=1)).tolist()
            for column in np.flatnonzero(bad[row]).tolist()
            for text in [self.bad_cells.get((top + row, positions[column]), "NaN")]
        )
        return (
            f"{count(bad.sum(), 'cell')} without a number: {some(examples, bad.sum())}. "
            "Give every cell a score, all with the same decimal mark, or -inf to leave a pair out.",
        )


def table_of_triples(
    keys: Column, names: Sequence[Collection[str]], scores: np.ndarray, place: Place
) -> Table:
    """Each key has some names, and each name a score. A key with none is kept among the texts."""
    lists = Lists.of(names)
    owners = np.repeat(np.arange(len(names)), lists.lengths)
    texts = {0: Column(keys.texts, keys.codes[owners], keys.heading), 1: lists.cells}
    return Table(scores[:, None], texts, place=lambda row: place(int(owners[row])))
