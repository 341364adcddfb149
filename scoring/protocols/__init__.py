"""The ways of scoring. Each is one module, and nothing outside that module asks which one it has."""

from ..benchmarks.model import Benchmark
from ..errors import BenchmarkError
from .annotation import ANNOTATION
from .base import Assignment, Band, Protocol
from .categorization import CATEGORIZATION
from .metric import Metric, f1_score
from .multilabel import MULTILABEL

__all__ = [
    "ANNOTATION",
    "CATEGORIZATION",
    "MULTILABEL",
    "PROTOCOLS",
    "Assignment",
    "Band",
    "Metric",
    "Protocol",
    "f1_score",
    "likely_protocol",
    "protocol_for",
    "protocol_named",
]

PROTOCOLS: dict[str, Protocol] = {it.key: it for it in (ANNOTATION, CATEGORIZATION, MULTILABEL)}


def protocol_named(key: str | None) -> Protocol:
    """The protocol with this key. Without a key it is annotation."""
    if key is not None and key not in PROTOCOLS:
        raise BenchmarkError(f"There is no protocol {key!r}. Use {' or '.join(PROTOCOLS)}.")
    return ANNOTATION if key is None else PROTOCOLS[key]


def protocol_for(benchmark: Benchmark, key: str | None = None) -> Protocol:
    """The protocol that was asked for, or else the benchmark's own."""
    return protocol_named(key or benchmark.protocol)


def likely_protocol(benchmark: Benchmark) -> Protocol:
    """The protocol for a new board, if its curator names none."""
    return next((it for it in PROTOCOLS.values() if it.is_implied_by(benchmark)), protocol_for(benchmark))
