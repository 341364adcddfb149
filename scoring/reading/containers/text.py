"""CSV, TSV and other delimited text: whatever no other container has claimed."""

from itertools import islice
from typing import IO

from ...errors import PredictionError
from ..expected import Expected
from ..forms import Form
from ..text import read_text
from .refused import OCTAVE

NAME = "text"


def matches(head: bytes, file: IO[bytes]) -> bool:
    return True


def read(file: IO[bytes], expected: Expected) -> Form:
    head = file.read(4_096)
    if head.startswith(b"# Created by Octave"):  # what save writes by default; one full matrix is plain text
        file.seek(0)
        kinds = (line.strip() for line in file if line.startswith(b"# type:"))
        if list(islice(kinds, 2)) not in (
            [b"# type: %bmatrix" % kind] for kind in (b"", b"float ", b"bool ")
        ):
            raise PredictionError(OCTAVE)
    if b"\0" in head:
        raise PredictionError(
            "The file is in no known format. Save the scores as CSV, .npy, .npz, .mat (-v7), Parquet, "
            ".xlsx or JSON; raw bytes, as from tofile or fwrite, do not say their shape."
        )
    return read_text(file, expected)
