"""A score for each listed pair of image and word; the other pairs are left out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...benchmarks.model import Catalog, Indices
from ...predictions import Predictions
from ..matching import Place, Problems, repeats
from ..names import names_of
from ..wording import count, quote, some
from .scores import as_floats, finish, is_zero_one, not_numbers, reduced_vocabulary


@dataclass
class Codes:
    """Numbers the distinct names of one column, and remembers where each came first."""

    numbers: dict[str, int] = field(default_factory=dict)
    firsts: list[tuple[Place, int]] = field(default_factory=list)

    def encode(self, distinct: Sequence[str], codes: np.ndarray, place: Place) -> np.ndarray:
        """Translate a batch's own codes, which index `distinct`."""
        if any(name not in self.numbers for name in distinct):
            rows = np.zeros(len(distinct), dtype=np.intp)
            rows[codes[::-1]] = np.arange(len(codes))[::-1]
            for name, row in zip(distinct, rows.tolist(), strict=True):
                if name not in self.numbers:
                    self.numbers[name] = len(self.numbers)
                    self.firsts.append((place, row))
        return np.array([self.numbers[name] for name in distinct], np.min_scalar_type(len(self.numbers)))[
            codes
        ]

    def place(self, code: int) -> str:
        place, row = self.firsts[code]
        return place(row)


@dataclass(frozen=True)
class Batch:
    images: np.ndarray
    words: np.ndarray
    scores: np.ndarray
    place: Place


@dataclass
class Triples:
    images: Codes = field(default_factory=Codes)
    words: Codes = field(default_factory=Codes)
    batches: list[Batch] = field(default_factory=list)
    bad_cells: dict[str, str] = field(default_factory=dict)
    """The text of the first few scores that are no number, by place."""

    def add(
        self,
        images: tuple[Sequence[str], np.ndarray],
        words: tuple[Sequence[str], np.ndarray],
        scores: np.ndarray,
        place: Place,
    ) -> None:
        """Add a batch whose images and words are each given as distinct names and codes."""
        codes = self.images.encode(*images, place), self.words.encode(*words, place)
        self.batches.append(Batch(*codes, as_floats(scores), place))

    def fit(self, catalog: Catalog) -> Predictions:
        images, words = names_of(catalog)
        problems = Problems()
        rows = problems.match(list(self.images.numbers), images, self.images.place)
        problems.require_all(rows, images)
        columns = problems.match(list(self.words.numbers), words, self.words.place)
        if bad := sum(int(np.isnan(batch.scores).sum()) for batch in self.batches):
            places = (b.place(at) for b in self.batches for at in np.flatnonzero(np.isnan(b.scores)).tolist())
            problems.add(not_numbers(((self.bad_cells.get(place, "NaN"), place) for place in places), bad))

        # The matrix first marks the pairs that occur, which saves a second one.
        scores, total = np.zeros((len(images), len(words))), 0
        for _, _, cells in self._cells(rows, columns, len(words)):
            scores.ravel()[cells] = 1
            total += len(cells)
        if again := total - int(scores.sum()):
            problems.add(
                f"{count(again, 'repeated pair')} of image and {words.noun}: "
                f"{some(self._repeats(rows, columns, catalog), again)}. Give each pair one score."
            )
        problems.refuse_if_any()
        scores.fill(-np.inf)
        for batch, _, cells in self._cells(rows, columns, len(words)):
            scores.ravel()[cells] = batch.scores

        notices: tuple[str, ...] = (f"{total:,} triples of image, {words.noun} and score",)
        given = np.unique(columns)
        if len(given) < len(words):
            notices += (reduced_vocabulary(catalog, given),)
        zero_one = total == len(images) * len(given) and all(is_zero_one(b.scores) for b in self.batches)
        if not zero_one:
            return Predictions(catalog, scores, notices=notices)
        np.maximum(scores, 0, out=scores)
        return finish(
            catalog, scores, None, None, notices, lambda row: f"image {quote(images.official[row])}"
        )

    def _cells(
        self, rows: Indices, columns: Indices, width: int
    ) -> Iterator[tuple[Batch, np.ndarray, Indices]]:
        """Each batch, which of its triples have known names, and their flat indices in the matrix."""
        for batch in self.batches:
            row, column = rows[batch.images], columns[batch.words]
            known = (row >= 0) & (column >= 0)
            yield batch, known, (row * width + column)[known]

    def _repeats(self, rows: Indices, columns: Indices, catalog: Catalog) -> Iterator[str]:
        width = len(catalog.columns)
        seen = np.zeros(len(catalog.images) * width, dtype=bool)
        for batch, known, cells in self._cells(rows, columns, width):
            again = seen[cells]
            again[repeats(cells)[0]] = True
            seen[cells] = True
            for cell, at in zip(cells[again], np.flatnonzero(known)[again], strict=True):
                pair = catalog.images[cell // width], catalog.columns[cell % width]
                yield f"{quote(pair[0])} with {quote(pair[1])} ({batch.place(at)})"
