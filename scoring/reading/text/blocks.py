"""UTF-8 text in blocks of whole lines, each ended by a line feed."""

import codecs
import os
from collections.abc import Iterator
from typing import IO

from ...errors import PredictionError
from ..limits import Limits

BLOCK_BYTES = 1 << 19  # stays in the processor's cache while it is parsed


class Blocks:
    def __init__(self, file: IO[bytes], limits: Limits) -> None:
        self.size = file.seek(0, os.SEEK_END)
        file.seek(max(self.size - 1, 0))
        self.ends_in_line_break = file.read() in b"\r\n"
        file.seek(0)
        if file.read(3) != codecs.BOM_UTF8:
            file.seek(0)
        self._file = file
        self._longest_line = limits.line_characters

    def __iter__(self) -> Iterator[bytes]:
        return self

    def __next__(self) -> bytes:
        left = self.size - self._file.tell()
        if not left:
            raise StopIteration
        block = self._file.read(left if left < 1.5 * BLOCK_BYTES else BLOCK_BYTES)
        if len(block) < left:
            block += self._rest_of_line()
        if b"\r" in block:
            block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return block if block.endswith(b"\n") else block + b"\n"

    def _rest_of_line(self) -> bytes:
        rest = self._file.readline(self._longest_line)
        if rest.endswith(b"\n") or len(rest) < self._longest_line:
            return rest
        end = rest.find(b"\r") + 1
        if not end:
            raise PredictionError(
                f"A line is longer than the limit of {self._longest_line:,} characters. "
                "Write one line for each image."
            )
        self._file.seek(end - len(rest), os.SEEK_CUR)
        return rest[:end]
