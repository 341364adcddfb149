"""The embedded site's broker: a named pipe.

Messages only wake workers, so none needs to be kept. Unlike kombu's filesystem transport, a pipe needs no
polling and no free disk, and it lets Celery use the pool that survives the death of an idle process.
"""

import os
from contextlib import suppress
from typing import Any

from kombu.transport import virtual
from kombu.utils.json import dumps, loads


def send(path: str, line: bytes) -> None:
    """Raises OSError if no worker listens."""
    pipe = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
    try:
        os.write(pipe, line + b"\n")
    finally:
        os.close(pipe)


class Channel(virtual.Channel):
    do_restore = False

    def _put(self, queue: str, message: object, **kwargs: object) -> None:
        # A worker that starts, or catches up, finds its work in the database.
        with suppress(OSError):
            send(self.connection.path, dumps([queue, message]).encode())


class Transport(virtual.Transport):
    client: Any
    Channel = Channel
    driver_type = driver_name = "pipe"
    implements = virtual.Transport.implements.extend(asynchronous=True)

    @property
    def path(self) -> str:
        return self.client.transport_options["path"]

    def register_with_event_loop(self, connection: Any, loop: Any) -> None:
        with suppress(FileExistsError):
            os.mkfifo(self.path, 0o600)
        # Open for writing too, or the pipe would end whenever its last sender closes it.
        pipe = os.open(self.path, os.O_RDWR | os.O_NONBLOCK)
        loop.add_reader(pipe, self._receive, pipe)

    def _receive(self, pipe: int) -> None:
        # More than a pipe holds, so that no message is split.
        with suppress(BlockingIOError):
            for line in os.read(pipe, 2**20).splitlines():
                with suppress(ValueError):
                    queue, message = loads(line)
                    self._deliver(message, queue)
