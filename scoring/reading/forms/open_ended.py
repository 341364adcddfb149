"""Text and JSON Lines have no end mark, so a cut between two lines shows only in what is missing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...benchmarks.model import Catalog, Indices
from ...predictions import TOP, Predictions
from ..matching import Misfit
from ..names import names_of
from ..wording import count, plural, quote
from . import Form
from .margins import lift_names, real_names, shape_fits
from .matrix import Matrix
from .triples import Triples

_CURE = "Was the file cut off? If it is whole, add what is missing with the score -inf."
# Among so many images, the last has far fewer scores than any other too rarely to be chance.
_MANY = 30


@dataclass(frozen=True)
class OpenEnded:
    form: Form
    editions: tuple[Catalog, ...]

    def fit(self, catalog: Catalog) -> Predictions:
        predictions = self.form.fit(catalog)
        if isinstance(self.form, Triples):
            _check_triples(self.form, catalog)
        elif isinstance(self.form, Matrix):
            grid = lift_names(self.form.grid, catalog)
            if (names := real_names(grid.labels, catalog)) is None:
                doubts = tuple(self._taller_editions(*grid.values.shape))
                return replace(predictions, notices=predictions.notices + doubts[:1])
            if len(names) != len(catalog.images):
                _check_last_words(names_of(catalog)[1].find_all(names), catalog)
        return predictions

    def _taller_editions(self, rows: int, columns: int) -> Iterator[str]:
        for edition in self.editions:
            if (images := len(edition.images)) > rows and shape_fits((images, columns), edition):
                yield (
                    f"Only its {rows:,} rows tell which edition the file is for. If it was meant for the "
                    f"edition with {images:,} images, it has lost {count(images - rows, 'row')}, and this "
                    "result is wrong."
                )


def _check_triples(triples: Triples, catalog: Catalog) -> None:
    by_image = [batch.images for batch in triples.batches], triples.images, "image"
    by_word = [batch.words for batch in triples.batches], triples.words, catalog.label
    for batches, codes, noun in (by_image, by_word):
        counts = np.zeros(len(codes.numbers), np.intp)
        for batch in batches:
            np.add.at(counts, batch, 1)
        last = int(batches[-1][-1])
        others = np.delete(counts, last)
        if len(others) < 3 or counts[last] >= (fewest := others.min()):
            continue
        far_fewer = 2 * counts[last] < fewest or counts[last] < TOP <= fewest
        if fewest == others.max() or (noun == "image" and len(others) >= _MANY and far_fewer):
            raise Misfit(
                f"Every {noun} has at least {fewest:,} scores except the last, "
                f"{quote(list(codes.numbers)[last])}, which has {counts[last]:,}. {_CURE}"
            )
    # Codes count up as names first appear, so they never fall where the file goes word by word.
    if all((batch[1:] >= batch[:-1]).all() for batch in by_word[0]):
        _check_last_words(names_of(catalog)[1].find_all(list(triples.words.numbers)), catalog)


def _check_last_words(found: Indices, catalog: Catalog) -> None:
    """Refuse a file that goes through a set of words, in official or alphabetical order, and stops early."""
    given = found.tolist()
    sets = [list(range(len(catalog.columns))), *(columns.tolist() for _, columns in catalog.subsets)]
    if sorted(given) in sets:
        return
    for official in sets:
        for order in (official, sorted(official, key=catalog.columns.__getitem__)):
            if order[: len(given)] == given:
                raise Misfit(
                    f"The file goes through the {plural(catalog.label)} in order, but stops after "
                    f"{quote(catalog.columns[given[-1]])}, at {len(given):,} of {len(order):,}. {_CURE}"
                )
