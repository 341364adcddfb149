"""Unpacking into a temporary file, no further than the limit."""

from collections.abc import Iterable
from functools import partial
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from ..limits import Limits

CHUNK_BYTES = 1 << 20
_IN_MEMORY_BYTES = 16 << 20


def spool(stream: Any, limits: Limits) -> IO[bytes]:
    return spool_chunks(iter(partial(stream.read, CHUNK_BYTES), b""), limits)


def spool_chunks(chunks: Iterable[bytes], limits: Limits) -> IO[bytes]:
    file = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115 (the caller closes it)
    try:
        for chunk in chunks:
            limits.check_bytes(file.tell() + len(chunk), "Unpacked, the file")
            file.write(chunk)
    except BaseException:
        file.close()
        raise
    file.seek(0)
    return file
