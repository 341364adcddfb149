"""Each image's words, best first."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ...benchmarks.model import Catalog
from ...errors import PredictionError
from ...predictions import TOP, Kind, Predictions
from ..expected import Expected
from ..matching import Place, Problems, repeats
from ..names import Names, fold, names_of
from ..wording import count, plural, quote, some

_LONGEST_PHRASE = 4
_NO_WORD = {"", "NA", "nan", "None"}  # how R and Python fill up a short list


@dataclass(frozen=True)
class WordLists:
    images: Sequence[str]
    lists: Sequence[Sequence[str]]
    place: Place

    def fit(self, catalog: Catalog) -> Predictions:
        images, words = names_of(catalog)
        problems = Problems()
        rows = problems.match_once(self.images, images, self.place)
        problems.require_all(rows, images)

        lengths = np.array([len(each) for each in self.lists], dtype=np.intp)
        owners = np.repeat(np.arange(len(lengths)), lengths)
        given = [word for each in self.lists for word in each]
        columns = problems.match(given, words, lambda at: self.place(owners[at]))
        again, _ = repeats(np.where(columns < 0, -1, owners * len(words) + columns))
        if len(again):
            examples = (f"{quote(given[at])} ({self.place(owners[at])})" for at in again)
            problems.add(
                f"{count(len(again), 'repeated ' + words.noun)} within a list: {some(examples, len(again))}. "
                f"Give an image each {words.noun} once."
            )
        if not given:
            problems.add(f"The file names images but no {plural(words.noun)}. Add them after each id.")
        problems.refuse_if_any()

        ranks = np.arange(len(given)) - (np.cumsum(lengths) - lengths)[owners]
        best = ranks < TOP
        scores = np.full((len(images), len(words)), -np.inf, dtype=np.float32)
        scores[rows[owners[best]], columns[best]] = TOP - ranks[best]
        notices = [f"{words.noun} lists for {count(len(images), 'image')}, best first"]
        if longer := int((lengths > TOP).sum()):
            notices.append(
                f"Only the first five {plural(words.noun)} count; {count(longer, 'list')} had more."
            )
        return Predictions(catalog, scores, kind=Kind.LISTS, notices=tuple(notices))


def from_rows(rows: Sequence[Sequence[str]], place: Place, expected: Expected) -> WordLists:
    """Rows of an id and its words, perhaps behind a row number."""
    firsts, seconds = ([row[at] if len(row) > at else "" for row in rows] for at in (0, 1))
    if all(cell.isdigit() for cell in firsts) and expected.images.share_known(seconds) > max(
        0.5, expected.words.share_known(seconds)
    ):
        rows, firsts = [row[1:] for row in rows], seconds
    noun, images = expected.words.noun, len(expected.catalogs[0].images)
    if 2 * len(rows) < images and all(len(row) >= images for row in rows):
        raise PredictionError(f"Each column seems to be an image's list. Transpose to image,{noun},{noun},…")
    if expected.words.share_known(firsts) > max(0.5, expected.images.share_known(firsts)):
        raise PredictionError(
            f"The lists start with a {noun}, not an image id. Write image,{noun},{noun},… for each image."
        )
    return from_cells(firsts, [row[1:] for row in rows], place, expected)


def from_cells(
    images: Sequence[str], rows: Sequence[Sequence[str]], place: Place, expected: Expected
) -> WordLists:
    expected.limits.check_shape(sum(map(len, rows)))
    words_in: dict[str, list[str]] = {}
    cells, distinct, total = set(chain(*rows)), set(), 0
    expected.limits.check_names(len(cells))
    for cell in cells:
        expected.limits.check_shape(total + sum(map(cell.count, " ,;|\t")) // 2)
        words_in[cell] = _split_words(cell, expected.words)
        total += len(words_in[cell])
        distinct.update(words_in[cell])
        expected.limits.check_names(len(distinct))
    expected.limits.check_shape(sum(len(words_in[cell]) for cell in chain(*rows)))
    return WordLists(images, [[word for cell in row for word in words_in[cell]] for row in rows], place)


def _split_words(cell: str, words: Names) -> list[str]:
    """The words in one cell, which may hold a whole list: `sky;jet`, `['sky', 'jet']` or `sky jet`."""
    if cell in words:
        return [cell]
    if cell in _NO_WORD:
        return []
    found: list[str] = []
    for piece in re.split(r"[,;|\t\[\]]|['\"]\s+['\"]", re.sub(r"np\.str_\((.*?)\)", r"\1", cell)):
        piece = piece.strip(" '\"" if piece in words else " '\"()")
        phrases = [piece] if piece in words else join_phrases(piece.split(), words)
        found += phrases if words.share_known(phrases) > 0.5 else [piece]
    return [word for word in found if word]


def join_phrases(parts: Sequence[str], words: Names) -> list[str]:
    """Put words such as "polar bear" together again, where spaces also separate the cells."""
    joined, start = [], 0
    while start < len(parts):
        ends = (
            range(min(start + _LONGEST_PHRASE, len(parts)), start + 1, -1)
            if parts[start][:1].isalpha()
            else ()
        )
        end = next((end for end in ends if fold(" ".join(parts[start:end])) in words.phrases), start + 1)
        phrase = " ".join(parts[start:end])
        if end > start + 1 and all(part in words for part in parts[start:end]):
            raise PredictionError(
                f"{quote(phrase)} could be one {words.noun} or several, as spaces separate them in this "
                "file. Separate them with commas."
            )
        joined.append(phrase)
        start = end
    return joined
