"""Shares a large matrix among the cores. NumPy releases the GIL while it copies, sorts and searches."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numpy as np

from ..threads import MAX_THREADS, begin, usable_threads

# Below this, waking a thread costs more than it saves.
CELLS_PER_THREAD = 1_000_000

T = TypeVar("T")


def thread_count(cells: int) -> int:
    return max(1, min(cells // CELLS_PER_THREAD, usable_threads()))


def share_out(work: Callable[[range], T], starts: range, cells: int) -> list[T]:
    """What `work` makes of consecutive parts of `starts`, one for each thread."""
    if (threads := min(thread_count(cells), len(starts))) <= 1:
        return [work(starts)]
    length = -(-len(starts) // threads)
    others = (starts[first : first + length] for first in range(length, len(starts), length))
    later = [begin(_pool(os.getpid()), work, part) for part in others]
    return [work(starts[:length]), *(finish() for finish in later)]


def map_rows(function: Callable[[slice], T], values: np.ndarray) -> list[T]:
    """What `function` makes of slices that together cover the rows of `values`."""
    return share_out(lambda rows: function(slice(rows.start, rows.stop)), range(len(values)), values.size)


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Each process has its own, since threads do not survive a fork."""
    return ThreadPoolExecutor(MAX_THREADS - 1)
