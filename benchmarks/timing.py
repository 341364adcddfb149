"""Timing and reporting, shared by the benchmarks."""

import math
import os
import platform
import time
from collections.abc import Callable, Iterable, Sequence
from importlib.metadata import version


def best_time(work: Callable[[], object], *, budget: float = 1.0) -> float:
    """The fastest of as many runs as start within `budget` seconds. Noise only ever adds time."""
    best, deadline = math.inf, time.perf_counter() + budget
    while best == math.inf or time.perf_counter() < deadline:
        start = time.perf_counter()
        work()
        best = min(best, time.perf_counter() - start)
    return best


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"


def print_table(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table. Each row is printed as soon as it is measured."""
    print(f"\n### {title}\n\n| {' | '.join(headings)} |\n|---{'|--:' * (len(headings) - 1)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def print_setting(*packages: str) -> None:
    versions = "".join(f", {package} {version(package)}" for package in packages)
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    print(f"{machine}, Python {platform.python_version()}{versions}")
