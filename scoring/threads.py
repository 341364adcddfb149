"""Work on other threads, as both reading and scoring do."""

import os
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import TypeVar

# Each thread has its own buffers, and part of the work holds the GIL.
MAX_THREADS = 4

Part = TypeVar("Part")
T = TypeVar("T")


def usable_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MAX_THREADS)


def begin(pool: Executor, work: Callable[[Part], T], part: Part) -> Callable[[], T]:
    """Returns a function that waits for the result."""
    try:
        return pool.submit(work, part).result
    except RuntimeError:
        # No pool takes work once the main thread has ended, as it has in an exit handler.
        return partial(work, part)
