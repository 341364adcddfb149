"""What every protocol declares and computes. A new one subclasses `Protocol` and joins `PROTOCOLS`."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, SupportsFloat
from weakref import WeakKeyDictionary

from numpy.typing import NDArray

from ..benchmarks.model import Benchmark, Catalog, Labels
from ..metrics.chance import Level
from ..metrics.family import Family, Floats, Statistics
from ..metrics.ranking import Ranking
from ..metrics.selection import Selection
from ..predictions import Predictions
from .metric import Metric


@dataclass(frozen=True, eq=False)
class Assignment:
    """What a protocol makes of predictions before it looks at any test label."""

    given: Selection
    """The words, or the categories, that each image is given."""
    notices: list[str]
    short: bool = False
    """Whether words are withheld, so that the result cannot be ranked beside full ones."""
    threshold: float | None = None
    """The threshold that was applied, be it the submitter's or the default."""


@dataclass(frozen=True, eq=False)
class Measurement:
    statistics: dict[str, NDArray[Any]]
    """All that the metrics follow from."""
    ranking: Ranking | None = None
    resampling_statistics: Callable[[], dict[str, NDArray[Any]]] = dict
    """Computes what else intervals and the paired test need, if that would delay the score."""
    require_same_scores: Callable[[], None] | None = None
    """Raises ValueError if the caller has since overwritten scores that the result still needs."""


@dataclass(frozen=True)
class Band:
    """The words that have between `fewest` and `most` images in the set that `counted_in` names."""

    name: str
    words: int
    fewest: int
    most: int
    counted_in: str
    metrics: dict[str, float | None]


class Protocol(ABC):
    key: str
    title: str
    description: str
    version: int
    """Raised whenever a stored file could score differently. The site then rescores its boards."""
    metrics: tuple[Metric, ...]
    main_metric: str
    """The key of the metric that orders a table by default."""
    label: str
    """What a prediction file has a column for."""
    unit: str
    """What intervals and the paired test resample."""
    longest_list: int | None = None
    """How many words of a list count. None is any number."""
    takes_threshold = False
    precision_recall: tuple[str, str] | None = None
    """The keys of the two metrics that a chart sets against each other."""
    rising: tuple[tuple[str, ...], ...] = ()
    """Series of metrics in which no figure can be lower than the one before."""
    truth_statistic: str
    """The statistic that depends on the labels alone, and so tells whether two results can be paired."""

    def __init__(self) -> None:
        self._catalogs: WeakKeyDictionary[Benchmark, Catalog] = WeakKeyDictionary()

    def metric(self, key: str) -> Metric:
        return {metric.key: metric for metric in self.metrics}[key]

    @property
    def main(self) -> Metric:
        """The metric that `main_metric` names."""
        return self.metric(self.main_metric)

    @property
    def test_description(self) -> str:
        return f"Paired randomisation test over {self.unit}s"

    def is_implied_by(self, benchmark: Benchmark) -> bool:
        """Whether the benchmark holds something that only this protocol has a use for."""
        return False

    def benchmark_of(self, columns: tuple[str, ...], truth: Labels) -> Benchmark:
        """The benchmark that a 0/1 matrix of images × columns stands for."""
        return Benchmark(columns, truth, protocol=self.key)

    def truth_matrix(self, benchmark: Benchmark) -> Labels:
        """The ones of that matrix: the columns that each test image should be given."""
        return benchmark.relevant

    def catalog(self, benchmark: Benchmark) -> Catalog:
        """What valid predictions for the benchmark are. It is the same object at every call."""
        if benchmark not in self._catalogs:
            # If two threads get here at once, both return the first one's.
            self._catalogs.setdefault(benchmark, self._make_catalog(benchmark))
        return self._catalogs[benchmark]

    @abstractmethod
    def _make_catalog(self, benchmark: Benchmark) -> Catalog: ...

    @abstractmethod
    def assign(self, predictions: Predictions, threshold: float | None) -> Assignment:
        """Gives each image its words. This sees no test label, so its notices cannot leak one."""

    @abstractmethod
    def measure(self, benchmark: Benchmark, predictions: Predictions, assignment: Assignment) -> Measurement:
        """Compares the predictions with the truth."""

    @abstractmethod
    def families(self, statistics: Statistics) -> list[Family]:
        """The metrics as functions of sums over the sampling units. Those a result may lack come last."""

    @abstractmethod
    def chance_levels(self, benchmark: Benchmark, assignment: Assignment) -> dict[str, Level]:
        """What some metrics would be if the predictions ignored the images. No hidden label is used."""

    def summarise(self, statistics: Statistics) -> dict[str, float | None]:
        """Every metric, in its declared order; None where it is undefined."""
        values = self._values(statistics)
        return {
            metric.key: _plain_number(metric, values.get(metric.key, math.nan)) for metric in self.metrics
        }

    def _values(self, statistics: Statistics) -> Mapping[str, Floats]:
        return {key: value for family in self.families(statistics) for key, value in family.values().items()}

    def word_figures(self, statistics: Statistics) -> dict[str, NDArray[Any]]:
        """Columns of figures with a value for each evaluated word, if the protocol has any."""
        return {}

    def bands(self, benchmark: Benchmark, statistics: Statistics) -> list[Band]:
        """The metrics of rare, middling and frequent words, if the protocol has figures for words."""
        return []


def _plain_number(metric: Metric, value: SupportsFloat) -> float | None:
    """A figure as JSON takes it: an int for a count, and None for NaN."""
    if math.isnan(value):
        return None
    return round(float(value)) if metric.is_count else float(value)
