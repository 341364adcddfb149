"""Work on other threads, for as long as Python allows it."""

from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import TypeVar

Part = TypeVar("Part")
T = TypeVar("T")


def begin(pool: Executor, work: Callable[[Part], T], part: Part) -> Callable[[], T]:
    """Returns a function that waits for the result."""
    try:
        return pool.submit(work, part).result
    except RuntimeError:
        # No pool takes work once the main thread has ended, as it has in an exit handler.
        return partial(work, part)
