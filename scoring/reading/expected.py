"""What is known before a file is read: the limits, and the names and shapes that may turn up in it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..benchmarks.model import Catalog
from .headings import heads_ids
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
        """ "photo" may head the ids, but not where it is a word."""
        return heads_ids(cell) and not self.knows(cell)

    def is_text_column(self, heading: str, cells: Sequence[str]) -> bool:
        """Whether a column that starts with these cells holds names, which must keep their spelling."""
        odd = [cell for cell in cells if not is_number(cell)]
        if odd and self.knows_most(odd):
            return True
        if any(cell.isdigit() and (len(cell) > _EXACT_DIGITS or cell[0] == "0" != cell) for cell in cells):
            return (all(map(str.isdigit, cells)) and len(set(map(len, cells))) == 1) or self.knows_most(cells)
        return heading not in self.words and mostly(not is_number(cell) for cell in cells if cell)

    def are_numbered_words(self, rows: Sequence[Sequence[str]]) -> bool:
        """Whether rows of numbers list words that are themselves numbers, and so are no matrix."""
        cells = {cell for row in rows for cell in row}
        if not all(map(str.isdigit, cells)) or any(len(set(row)) < len(row) for row in rows):
            return False
        if not self.words:
            return not cells <= {"0", "1"}
        return all(cell in self.words for cell in cells) and min(map(len, rows)) < len(self.words)


@lru_cache(maxsize=8)
def expect(catalogs: tuple[Catalog, ...], memory: int | None) -> Expected:
    images, columns = max(len(each.images) for each in catalogs), max(len(each.columns) for each in catalogs)
    union = catalogs[0]
    if len(catalogs) > 1:
        union = Catalog(
            tuple(dict.fromkeys(image for each in catalogs for image in each.images)),
            tuple(dict.fromkeys(column for each in catalogs for column in each.columns)),
            union.label,
        )
    return Expected(*names_of(union), prediction_limits(images, columns, memory), catalogs)


def widths(catalog: Catalog) -> dict[int, str]:
    """The numbers of columns that a bare matrix may have, with what they stand for."""
    found = {len(catalog.columns): f"all {plural(catalog.label)}"}
    for name, columns in catalog.subsets:
        found.setdefault(len(columns), f"the {name} {plural(catalog.label)}")
    return found


def shape_fits(shape: tuple[int, ...], catalog: Catalog) -> bool:
    images = len(catalog.images)
    return any(shape in ((images, width), (width, images)) for width in widths(catalog))


def wrong_shape(subject: str, shape: tuple[int, ...], catalog: Catalog) -> str:
    shapes = (f"{len(catalog.images)} × {width} ({name})" for width, name in widths(catalog).items())
    return (
        f"{subject} is {' × '.join(map(str, shape))}, which fits nothing. "
        f"It should be {' or '.join(shapes)}, or the same transposed."
    )
