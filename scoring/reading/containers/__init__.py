"""File formats, recognised by content alone.

Each module has `NAME`, `matches(head, file)` and `read(file, expected)`, which returns a form or, for
a wrapper such as gzip, the file inside. Modules import their heavy libraries only in `read`.
"""

import io
import os
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Protocol, cast

from ...errors import PredictionError
from ..expected import Expected
from ..faults import blaming_the_input
from ..forms import Form
from ..limits import MAX_WRAPPERS
from . import archive, compressed, hdf5, json_text, mat5, npy, npz, parquet, refused, text, utf16, xlsx
from .spool import spool

HEAD_BYTES = 4_096


class Container(Protocol):
    NAME: str

    def matches(self, head: bytes, file: IO[bytes]) -> bool: ...
    def read(self, file: IO[bytes], expected: Expected) -> Form | IO[bytes]: ...


CONTAINERS: tuple[Container, ...] = (
    compressed,
    xlsx,
    npz,
    archive,
    npy,
    hdf5,
    mat5,
    parquet,
    refused,
    utf16,
    json_text,
    text,
)


def read_file(path: Path, expected: Expected) -> tuple[Form, list[str]]:
    """The file's form, and the names of its containers from the outside in."""
    names = []
    with ExitStack() as files:
        file: IO[bytes] = files.enter_context(path.open("rb"))
        if not file.seekable():
            file = files.enter_context(spool(file, expected.limits))
        expected.limits.check_bytes(file.seek(0, os.SEEK_END))
        for _ in range(MAX_WRAPPERS + 1):
            file.seek(0)
            head = file.read(HEAD_BYTES)
            container = next(each for each in CONTAINERS if each.matches(head, file))
            names.append(container.NAME)
            file.seek(0)
            damaged = (
                f"The file starts as {container.NAME}, but is damaged or cut off. Save or copy it again."
            )
            with blaming_the_input(damaged):
                content = container.read(file, expected)
            if not isinstance(content, io.IOBase):
                return cast(Form, content), names
            file = files.enter_context(cast(IO[bytes], content))
    raise PredictionError("The file is packed too many times over. Pack it once, or not at all.")
