"""How large a prediction file may be, scaled to its benchmark. Light enough for the site to import."""

from dataclasses import dataclass
from math import prod

from ..errors import PredictionError

# numpy.savetxt takes 26 bytes a score, twice that as UTF-16; a TREC run with long ids takes about 80.
BYTES_PER_SCORE = 128
SPARE_BYTES = 16_000_000
# A matrix that is merely the wrong shape should be read, so that its refusal can say what would fit.
SPARE_CELLS = 1_000_000
SPARE_NAMES = 100_000
MAX_WRAPPERS = 3
MAX_ARRAYS = 1_000
# A table up to this wide may hold triples, and then has one score a row.
TRIPLE_COLUMNS = 6


def max_file_bytes(images: int, columns: int) -> int:
    """The most that a prediction file may hold, as sent and again once unpacked."""
    return SPARE_BYTES + BYTES_PER_SCORE * images * columns


@dataclass(frozen=True)
class Limits:
    images: int
    columns: int

    @property
    def file_bytes(self) -> int:
        return max_file_bytes(self.images, self.columns)

    @property
    def cells(self) -> int:
        return SPARE_CELLS + 2 * self.images * self.columns

    @property
    def line_characters(self) -> int:
        return 100_000 + BYTES_PER_SCORE * max(self.images, self.columns)

    def check_bytes(self, size: int, what: str = "The file") -> None:
        if size > self.file_bytes:
            raise PredictionError(
                f"{what} is larger than the limit of {self.file_bytes / 1e6:,.0f} MB for this benchmark. "
                "Save the test images' scores alone; .npy is the most compact form."
            )

    def check_shape(self, *shape: int) -> None:
        if prod(max(length, 1) for length in shape) > self.cells:
            raise PredictionError(
                f"The file holds at least {' × '.join(f'{length:,}' for length in shape)} values, above the "
                f"limit of {self.cells:,} for this benchmark. Save the test images' scores alone: "
                f"{self.images:,} × {self.columns:,}."
            )

    def check_names(self, names: int) -> None:
        """Names cost far more memory than scores."""
        if names > (limit := SPARE_NAMES + 2 * (self.images + self.columns)):
            raise PredictionError(
                f"The file has more than {limit:,} rows or names, where this benchmark has "
                f"{self.images:,} test images. Save one row for each test image."
            )

    def check_lines(self, lines: int) -> None:
        if lines > self.cells:
            raise PredictionError(
                f"The file has more than the limit of {self.cells:,} lines for this benchmark. "
                "Remove empty lines and comments, and save the test images' scores alone."
            )

    def check_arrays(self, arrays: int) -> None:
        if arrays > MAX_ARRAYS:
            raise PredictionError(
                f"The file holds more than {MAX_ARRAYS:,} arrays. Save one matrix of scores."
            )
