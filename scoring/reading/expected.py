"""What parsing may know before the edition is chosen: the limits, and the names of every edition."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..benchmarks.model import Catalog
from .limits import Limits
from .names import Names, names_of


@dataclass(frozen=True)
class Expected:
    images: Names
    words: Names
    limits: Limits
    catalogs: tuple[Catalog, ...]

    def knows(self, name: str) -> bool:
        return name in self.words or name in self.images

    def share_known(self, names: Sequence[str]) -> float:
        return max(self.words.share_known(names), self.images.share_known(names))


@lru_cache(maxsize=32)
def expect(*catalogs: Catalog) -> Expected:
    limits = Limits(max(len(each.images) for each in catalogs), max(len(each.columns) for each in catalogs))
    union = catalogs[0]
    if len(catalogs) > 1:
        images = dict.fromkeys(image for each in catalogs for image in each.images)
        columns = dict.fromkeys(column for each in catalogs for column in each.columns)
        union = Catalog(tuple(images), tuple(columns), union.label)
    return Expected(*names_of(union), limits, catalogs)
