"""Text in UTF-16 or UTF-32, as PowerShell's redirect and Excel's "Unicode Text" write it."""

import codecs
import json
from functools import partial
from typing import IO

from ..expected import Expected
from .spool import CHUNK_BYTES, spool_chunks

NAME = "UTF-16"


def matches(head: bytes, file: IO[bytes]) -> bool:
    encoding = json.detect_encoding(head)
    return not encoding.startswith("utf-8") and "\0" not in head.decode(encoding, errors="ignore")


def read(file: IO[bytes], expected: Expected) -> IO[bytes]:
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    texts = codecs.iterdecode(iter(partial(file.read, CHUNK_BYTES), b""), encoding)
    return spool_chunks((text.encode() for text in texts), expected.limits)
