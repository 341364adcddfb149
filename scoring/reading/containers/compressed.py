"""gzip, bzip2 and xz."""

import importlib
import re
from typing import IO

from ..expected import Expected
from .spool import spool

NAME = "a compressed file"
_SIGNATURES = re.compile(rb"(?P<gzip>\x1f\x8b)|(?P<bz2>BZh\d1AY)|(?P<lzma>\xfd7zXZ)")


def matches(head: bytes, file: IO[bytes]) -> bool:
    return _SIGNATURES.match(head) is not None


def read(file: IO[bytes], expected: Expected) -> IO[bytes]:
    signature = _SIGNATURES.match(file.read(8))
    assert signature and signature.lastgroup
    file.seek(0)
    with importlib.import_module(signature.lastgroup).open(file) as stream:
        return spool(stream, expected.limits)
