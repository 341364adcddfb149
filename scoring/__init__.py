"""Exact scores for semantic image annotation: files in, numbers out."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import BenchmarkError, PredictionError

if TYPE_CHECKING:
    from .benchmarks.model import Benchmark
    from .loading import load_benchmark
    from .result import Result
    from .scorer import score

__all__ = ["Benchmark", "BenchmarkError", "PredictionError", "Result", "load_benchmark", "score"]

# Imported on first use, so that `annoscore --help` does not wait for NumPy.
_MODULES = {
    "Benchmark": "benchmarks.model",
    "Result": "result",
    "load_benchmark": "loading",
    "score": "scorer",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_MODULES[name]}", __name__), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
