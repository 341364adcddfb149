"""How large a file may be. This module is light enough for the site to import."""

import sys
from dataclasses import dataclass
from math import prod

from ..errors import InputError

MAX_WRAPPERS = 3
MAX_ARRAYS = 1_000
MAX_LABEL_FILE_BYTES = 500_000_000  # COCO's instances_train2014.json has a third of a gigabyte
MAX_FOLDER_BYTES = 100_000_000
# A table up to this wide may hold triples, and then has one score a row.
TRIPLE_COLUMNS = 6

# numpy.savetxt takes 26 bytes a score, twice that as UTF-16; a TREC run with long ids takes about 80.
_FILE_BYTES_PER_SCORE = 128
# What one triple or listed word takes, at the peak of reading and scoring it.
_MEMORY_PER_PAIR = 100


def max_file_bytes(images: int, columns: int, memory: int | None = None) -> int:
    """The most that a prediction file may hold, as sent and again once unpacked."""
    return min(16_000_000 + _FILE_BYTES_PER_SCORE * images * columns, memory or sys.maxsize)


@dataclass(frozen=True)
class Limits:
    file_bytes: int
    cells: int
    names: int
    line_characters: int
    memory: int
    cure: str

    def check_bytes(self, size: int, what: str = "The file") -> None:
        if size > (limit := self.file_bytes):
            raise InputError(f"{what} is larger than the limit of {limit / 1e6:,.0f} MB. {self.cure}")

    def check_shape(self, *shape: int, value_bytes: int = 8) -> None:
        if (values := prod(max(length, 1) for length in shape)) > self.cells:
            raise InputError(
                f"The file holds at least {' × '.join(f'{length:,}' for length in shape)} values, above the "
                f"limit of {self.cells:,}. {self.cure}"
            )
        self.check_memory(2 * values * value_bytes)  # putting them in official order makes a copy

    def check_pairs(self, pairs: int) -> None:
        self.check_shape(pairs, value_bytes=_MEMORY_PER_PAIR // 2)

    def check_memory(self, size: int) -> None:
        if size > self.memory:
            raise InputError(
                f"The file would take at least {size / 1e6:,.0f} MB of memory, above the limit of "
                f"{self.memory / 1e6:,.0f} MB. List only each image's best words, in a CSV file."
            )

    def check_names(self, names: int) -> None:
        """Names cost far more memory than scores."""
        if names > self.names:
            raise InputError(f"The file has more than the limit of {self.names:,} rows or names. {self.cure}")

    def check_lines(self, lines: int) -> None:
        if lines > self.cells:
            raise InputError(f"The file has more than the limit of {self.cells:,} lines. {self.cure}")

    def check_arrays(self, arrays: int) -> None:
        if arrays > MAX_ARRAYS:
            raise InputError(f"The file holds more than {MAX_ARRAYS:,} arrays. Save one matrix.")


def prediction_limits(images: int, columns: int, memory: int | None) -> Limits:
    """They leave room for a file of the wrong shape, so that its refusal can say what would fit."""
    return Limits(
        file_bytes=max_file_bytes(images, columns, memory),
        cells=1_000_000 + 2 * images * columns,
        names=100_000 + 2 * (images + columns),
        line_characters=100_000 + _FILE_BYTES_PER_SCORE * max(images, columns),
        memory=memory or sys.maxsize,
        cure=f"Save the scores of the {images:,} test images alone; .npy is the most compact form.",
    )


LABEL_LIMITS = Limits(
    file_bytes=MAX_LABEL_FILE_BYTES,
    cells=100_000_000,
    names=2_000_000,
    line_characters=10_000_000,
    memory=3_000_000_000,
    cure="Give the labels alone, without the images, best as lines of image,word,word.",
)
