"""Slow computations in a web process: each is done once, and waiting for one holds up no other page."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from hashlib import blake2b
from typing import Generic, TypeVar

from django.core.cache.backends.locmem import LocMemCache

from .errors import Refusal
from .pool import give_back_connection

LONGEST_WAIT = 15
Value = TypeVar("Value")


@contextmanager
def taking_turn(turn: threading.Lock, kind: str) -> Iterator[None]:
    """Waits for the lock without a database connection. Raises a refusal if the queue is too long."""
    if not turn.acquire(blocking=False):
        give_back_connection()
        if not turn.acquire(timeout=LONGEST_WAIT):
            message = f"The site is busy with other {kind}. Try again shortly."
            raise Refusal(message, "busy", 503, retry_after=LONGEST_WAIT)
    try:
        yield
    finally:
        turn.release()


class Memo(Generic[Value]):
    """Keeps the latest values of one kind, and computes a single one at a time."""

    def __init__(self, kind: str, kept: int) -> None:
        self.kind, self.turn = kind, threading.Lock()
        self.values = LocMemCache(f"memo of {kind}", {"TIMEOUT": None, "OPTIONS": {"MAX_ENTRIES": kept}})

    def get(self, inputs: Iterable[bytes], compute: Callable[[], Value]) -> Value:
        """`inputs` must determine the value."""
        key = blake2b(b"".join(blake2b(part).digest() for part in inputs)).hexdigest()
        if (value := self.values.get(key)) is not None:
            return value
        give_back_connection()
        with taking_turn(self.turn, self.kind):
            # Whoever had the turn before may have wanted the same.
            return self.values.get_or_set(key, compute)  # type: ignore[return-value]
