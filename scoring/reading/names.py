"""Finding image ids and words as other programs respell them, wherever the match stays unique."""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache

import numpy as np

from ..benchmarks.model import Catalog, Indices

UNKNOWN, AMBIGUOUS = -1, -2
_LONGEST_NAME = 1_000

_EXTENSION = re.compile(r"\.(jpe?g|png|gif|bmp|tiff?|webp|ppm|pgm)$")
# Zeros that a spreadsheet drops, the ".0" of a float column, and the X that R and MATLAB put before a digit.
_WHOLE_NUMBER = re.compile(r"x?0*(\d+?)(?:[.,]0*)?")
_SCIENTIFIC = re.compile(r"\d\.\d+e\+\d\d")


def fold(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().replace("\ufeff", "").split())


def _numbers(name: str) -> Iterator[str]:
    if len(name) > 40:
        return
    if whole := _WHOLE_NUMBER.fullmatch(name):
        yield whole[1]
    elif _SCIENTIFIC.fullmatch(name) and float(name).is_integer() and int(name[-2:]) <= len(name) - 6:
        yield str(int(float(name)))  # as numpy.savetxt writes an id; one that has lost digits stays unknown


def word_spellings(word: str) -> Iterator[str]:
    word = fold(word).strip("'\"")
    yield word
    if any(letter.isalpha() for letter in word):
        yield re.sub(r"[\s._-]", "", word)  # R writes polar.bear, and MATLAB polarBear
    yield from _numbers(word)


def image_spellings(image: str) -> Iterator[str]:
    path = fold(image).strip("'\"").replace("\\", "/")
    yield path
    parts = _EXTENSION.sub("", path).split("/")[-8:]
    for start in range(len(parts)):
        yield "/".join(parts[start:])
    yield from _numbers(parts[-1])


class Names:
    """The official names along one side of the matrix."""

    def __init__(
        self, official: Sequence[str], noun: str, spellings: Callable[[str], Iterator[str]] = word_spellings
    ) -> None:
        self.official = official
        self.noun = noun
        self._spellings = spellings
        self._exact = {name: index for index, name in enumerate(official)}

    def __len__(self) -> int:
        return len(self.official)

    def __contains__(self, name: str) -> bool:
        return self.find(name) != UNKNOWN

    def find(self, name: str) -> int:
        if name in self._exact:
            return self._exact[name]
        if len(name) > _LONGEST_NAME:
            return UNKNOWN
        for spelling in self._spellings(name):
            for known in self._respelled:
                if spelling in known:
                    return known[spelling]
        return UNKNOWN

    def find_all(self, names: Sequence[str]) -> Indices:
        found = {name: self.find(name) for name in set(names)}
        return np.array([found[name] for name in names], dtype=np.intp)

    def share_known(self, names: Sequence[str]) -> float:
        """Estimated from about thirty of the names."""
        sample = names[:: len(names) // 30 + 1]
        return sum(name in self for name in sample) / max(len(sample), 1)

    @cached_property
    def phrases(self) -> set[str]:
        """The names with a space in them, folded."""
        return {fold(name) for name in self.official if " " in name}

    @cached_property
    def _respelled(self) -> tuple[dict[str, int], dict[str, int]]:
        """Each name's closest spelling, and then all of its looser ones."""
        close: dict[str, int] = {}
        loose: dict[str, int] = {}
        for index, name in enumerate(self.official):
            first, *others = self._spellings(name)
            close[first] = AMBIGUOUS if first in close else index
            if not name.isascii():  # what is left of café in a file that is not Unicode
                others += self._spellings(re.sub(r"[^\0-\x7f]", "\ufffd", name))
            for spelling in others:
                loose[spelling] = index if loose.get(spelling, index) == index else AMBIGUOUS
        return close, loose


@lru_cache(maxsize=32)
def names_of(catalog: Catalog) -> tuple[Names, Names]:
    """A catalog's images and its columns."""
    return Names(catalog.images, "image", image_spellings), Names(catalog.columns, catalog.label)
