"""Shares a large matrix among the cores. NumPy releases the GIL while it copies, sorts and searches."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

# Below this, starting a thread costs more than it saves.
CELLS_PER_THREAD = 1_000_000
# Each thread has its own buffers, and part of the work holds the GIL.
MAX_THREADS = 4


def thread_count(cells: int) -> int:
    return max(1, min(cells // CELLS_PER_THREAD, _cores(), MAX_THREADS))


def share_out(work: Callable[[range], None], starts: range, cells: int) -> None:
    """Calls `work` on disjoint parts of `starts` that together cover it."""
    threads = min(thread_count(cells), len(starts))
    if threads <= 1:
        work(starts)
        return
    with ThreadPoolExecutor(threads - 1) as pool:
        others = pool.map(work, (starts[first::threads] for first in range(1, threads)))
        work(starts[::threads])
        list(others)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
