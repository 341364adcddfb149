"""CSV, TSV and other delimited text: whatever no other container has claimed."""

from typing import IO

from ...errors import PredictionError
from ..expected import Expected
from ..forms import Form
from ..text import read_text

NAME = "text"


def matches(head: bytes, file: IO[bytes]) -> bool:
    return True


def read(file: IO[bytes], expected: Expected) -> Form:
    if b"\0" in file.read(4_096):
        raise PredictionError(
            "The file is in no known format. Save the scores as CSV, .npy, .npz, .mat, Parquet, .xlsx or "
            "JSON; raw bytes, as from tofile or fwrite, do not say their shape."
        )
    return read_text(file, expected)
