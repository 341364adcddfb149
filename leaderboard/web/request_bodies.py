"""Request bodies from clients that are slow, vanish, or keep sending after a refusal."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from leaderboard.core.pool import give_back_connection

SILENT_SECONDS = 120
DISCARD_SECONDS = 600


class Body:
    """Holds no database connection while it waits, and never passes off a part of a body as the whole."""

    def __init__(self, stream: Any, length: int) -> None:
        self._stream, self._missing = stream, length

    def read(self, size: int) -> bytes:
        return self._receive(self._stream.read, size, at_least=size)

    def readline(self, size: int) -> bytes:
        return self._receive(self._stream.readline, size, at_least=min(size, 1))

    def _receive(self, read: Callable[[int], bytes], size: int, at_least: int) -> bytes:
        give_back_connection()
        data = read(size)
        self._missing -= len(data)
        if len(data) < at_least and self._missing:
            raise ConnectionAbortedError("the client stopped sending")
        return data


def guard_body(environ: dict[str, Any]) -> None:
    if (length := environ.get("CONTENT_LENGTH", "")).isdecimal():
        environ["wsgi.input"] = Body(environ["wsgi.input"], int(length))
    if client := environ.get("gunicorn.socket"):
        client.settimeout(SILENT_SECONDS)


def discard_rest(stream: Any) -> None:
    """Most clients read the answer only once they have sent everything, and would see a reset instead."""
    deadline = time.monotonic() + DISCARD_SECONDS
    with suppress(OSError):
        while not stream.failed and stream.read(2**16) and time.monotonic() < deadline:
            pass
