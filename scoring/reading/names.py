"""Finding image ids and words as other programs respell them, wherever the match stays unique."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import repeat

import numpy as np

from ..benchmarks.model import Catalog, Indices
from ..errors import InputError
from .wording import quote

UNKNOWN, AMBIGUOUS = -1, -2
NO_WORD = {"", "NA", "nan", "None"}  # how R and Python fill up a short list
LONGEST_NAME = 1_000
_LONGEST_PHRASE = 4  # words

IMAGE_EXTENSION = re.compile(r"\.(jpe?g|png|gif|bmp|tiff?|webp|ppm|pgm)$", re.IGNORECASE)
_COCO_PREFIX = re.compile(r"^coco_[a-z]+\d{4}_")  # its files' names end in their ids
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


def without_extension(image: str) -> str:
    return IMAGE_EXTENSION.sub("", image)


def image_spellings(image: str) -> Iterator[str]:
    path = fold(image).strip("'\"").replace("\\", "/")
    yield path
    parts = without_extension(path).split("/")[-8:]
    for start in range(len(parts)):
        yield "/".join(parts[start:])
    yield from _numbers(_COCO_PREFIX.sub("", parts[-1]))


class Names:
    """The official names along one side of the matrix."""

    def __init__(
        self, official: Sequence[str], noun: str, spellings: Callable[[str], Iterator[str]] = word_spellings
    ) -> None:
        self.official = official
        self.noun = noun
        self._spellings = spellings

    def __len__(self) -> int:
        return len(self.official)

    def __contains__(self, name: str) -> bool:
        return self.find(name) != UNKNOWN

    def find(self, name: str) -> int:
        if name in self.exact:
            return self.exact[name]
        if len(name) > LONGEST_NAME or not self.official:
            return UNKNOWN
        for spelling in self._spellings(name):
            for known in self._respelled:
                if spelling in known:
                    return known[spelling]
        return UNKNOWN

    def find_all(self, names: Sequence[str]) -> Indices:
        if tuple(names) == self.official:
            return np.arange(len(names))
        found = np.fromiter(map(self.exact.get, names, repeat(UNKNOWN)), np.intp, len(names))
        for at in np.flatnonzero(found == UNKNOWN).tolist():
            found[at] = self.find(names[at])
        return found

    def share_known(self, names: Sequence[str]) -> float:
        """Estimated from about thirty of the names."""
        sample = names[:: len(names) // 30 + 1]
        return sum(name in self for name in sample) / max(len(sample), 1)

    def knows_most(self, names: Sequence[str]) -> bool:
        return self.share_known(names) > 0.5

    def suggestion(self, name: str) -> str:
        """The end of a remark on an unknown word, if an official one is spelt much like it."""
        close = self.noun != "image" and difflib.get_close_matches(fold(name)[:100], self.official, n=1)
        return f"; did you mean {quote(close[0])}?" if close else ""

    @cached_property
    def exact(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.official)}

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


def join_phrases(parts: Sequence[str], words: Names) -> list[str]:
    """Put words such as "polar bear" together again, where spaces also separate the cells."""
    joined, start = [], 0
    while start < len(parts):
        longest = min(start + _LONGEST_PHRASE, len(parts)) if parts[start][:1].isalpha() else 0
        runs = (parts[start:end] for end in range(longest, start + 1, -1))
        # A score may follow, as in polar bear:0.9.
        phrases = (run for run in runs if fold(" ".join(run).rsplit(":", ":" in run[-1])[0]) in words.phrases)
        run = next(phrases, parts[start : start + 1])
        if len(run) > 1 and all(part in words for part in run):
            raise InputError(
                f"{quote(' '.join(run))} could be one {words.noun} or several, as spaces separate them in "
                "this file. Separate them with commas."
            )
        joined.append(" ".join(run))
        start += len(run)
    return joined


@lru_cache(maxsize=8)
def names_of(catalog: Catalog) -> tuple[Names, Names]:
    """A catalog's images and its columns."""
    return Names(catalog.images, "image", image_spellings), Names(catalog.columns, catalog.label)
