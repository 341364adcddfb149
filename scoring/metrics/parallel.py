"""Shares a large matrix among the cores. NumPy releases the GIL while it copies, sorts and searches."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

# Below this, starting a thread costs more than it saves.
CELLS_PER_THREAD = 1_000_000
# Each thread has its own buffers, and part of the work holds the GIL.
MAX_THREADS = 4


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def share_out(work: Callable[[range], None], starts: range, cells: int) -> None:
    """Calls `work` on disjoint parts of `starts` that together cover it."""
    threads = min(cells // CELLS_PER_THREAD, len(starts), _cores(), MAX_THREADS)
    if threads <= 1:
        work(starts)
        return
    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(work, (starts[first::threads] for first in range(threads))))
