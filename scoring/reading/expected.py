"""What is known before a file is read: the limits, and the names and shapes that may turn up in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain

from ..benchmarks.model import Catalog
from .headings import counts_up, heads_ids, heads_real_ids
from .limits import Limits, prediction_limits
from .names import Names, names_of
from .numbers import is_number, mostly
from .wording import plural

_EXACT_DIGITS = 15  # longer ids would lose digits as floats


@dataclass(frozen=True)
class Expected:
    """For predictions, the names of every edition. For labels there are no images, and perhaps no words."""

    images: Names
    words: Names
    limits: Limits
    catalogs: tuple[Catalog, ...] = ()

    def knows(self, name: str) -> bool:
        return name in self.words or name in self.images

    def knows_most(self, names: Sequence[str]) -> bool:
        return self.words.knows_most(names) or self.images.knows_most(names)

    def is_id_heading(self, cell: str) -> bool:
        """A heading such as "photo" stands above ids, unless it is a word."""
        return heads_ids(cell) and not self.knows(cell)

    def id_merit(self, heading: str, cells: Sequence[str]) -> tuple[bool, ...]:
        """Of several columns, the one with the highest merit names the rows."""
        known = self.knows_most(cells)
        has_fractions = any("." in cell and is_number(cell) for cell in cells[:9])
        could_be_ids = len(set(cells)) == len(cells) and not has_fractions and not counts_up(cells)
        return known, heads_real_ids(heading), could_be_ids and (bool(heading) or not known)

    def is_text_column(self, heading: str, cells: Sequence[str]) -> bool:
        """Whether a column that starts with these cells holds names, which must keep their spelling."""
        odd = [cell for cell in cells if not is_number(cell)]
        if self.knows_most(odd) or (self._has_mixed_ids and all(cell in self.images.exact for cell in cells)):
            return True
        if heads_real_ids(heading) and not self.knows(heading) and not counts_up(cells):
            return True
        if all(map(str.isdigit, cells)):
            return any(len(cell) > _EXACT_DIGITS or cell[0] == "0" != cell for cell in cells)
        return heading not in self.words and mostly(not is_number(cell) for cell in cells if cell)

    @cached_property
    def _has_mixed_ids(self) -> bool:
        return len(set(map(str.isdigit, self.images.official))) > 1

    def are_numbered_words(self, rows: Sequence[Sequence[str]]) -> bool:
        """Whether rows of numbers list words that are themselves numbers, and so are no matrix."""
        cells = set(chain(*rows))
        if not all(map(str.isdigit, cells)) or any(len(set(row)) < len(row) for row in rows):
            return False
        if not self.words:
            return not cells <= {"0", "1"}
        return all(cell in self.words for cell in cells) and min(map(len, rows)) < len(self.words)

    @cached_property
    def shapes(self) -> dict[tuple[int, int], str]:
        """The images × words that a bare matrix may have, with what its columns then are."""
        found: dict[tuple[int, int], str] = {}
        for catalog in self.catalogs:
            subsets = ((f"the {name}", len(columns)) for name, columns in catalog.subsets)
            for which, width in (("all", len(catalog.columns)), *subsets):
                found.setdefault((len(catalog.images), width), f"{which} {plural(catalog.label)}")
        return found

    def fits(self, shape: tuple[int, ...]) -> bool:
        return shape in self.shapes or shape[::-1] in self.shapes

    def wrong_shape(self, subject: str, shape: tuple[int, ...]) -> str:
        shapes = (f"{images} × {words} ({which})" for (images, words), which in self.shapes.items())
        return (
            f"{subject} is {' × '.join(map(str, shape))}, which fits nothing. "
            f"It should be {' or '.join(shapes)}, or the same transposed."
        )


@lru_cache(maxsize=16)
def expect(*catalogs: Catalog, memory: int | None = None) -> Expected:
    images, columns = max(len(each.images) for each in catalogs), max(len(each.columns) for each in catalogs)
    union = catalogs[0]
    if len(catalogs) > 1:
        ids, words = chain(*(each.images for each in catalogs)), chain(*(each.columns for each in catalogs))
        union = Catalog(tuple(dict.fromkeys(ids)), tuple(dict.fromkeys(words)), union.label)
    return Expected(*names_of(union), prediction_limits(images, columns, memory), catalogs)
