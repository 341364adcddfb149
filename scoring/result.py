"""What scoring returns. Anything beyond the metrics and notices is computed when first asked for."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import uncertainty
from .benchmarks.model import Benchmark, Catalog
from .metrics.family import Floats
from .metrics.retrieval import precision_and_recall_at
from .metrics.selection import Selection
from .protocols import PROTOCOLS
from .protocols.base import Measurement

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False)
class Result:
    protocol: str
    metrics: dict[str, float | None]
    notices: list[str]
    file_notices: list[str] = field(repr=False)
    """Those of the notices that depend on no test label."""
    short: bool
    """Whether some image got fewer words than the protocol asks for, which can raise P."""
    threshold: float | None
    """The score from which a word counted as predicted; None where no threshold was applied."""
    at_chance: bool
    """Whether the figures are no better than those of predictions that ignore the images."""
    _benchmark: Benchmark = field(repr=False)
    _catalog: Catalog = field(repr=False)
    _given: Selection = field(repr=False)
    _measured: Measurement = field(repr=False)

    @cached_property
    def units(self) -> dict[str, NDArray[Any]]:
        """The statistics to store: small arrays from which the metrics, intervals and paired tests follow."""
        self._require_same_scores()
        return self._measured.statistics | self._measured.resampling_statistics()

    @property
    def units_are_ready(self) -> bool:
        """False if asking for `units` starts a computation, which may take longer than the score did."""
        return self._measured.resampling_statistics is dict

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float] | None]:
        """A seeded 95% bootstrap interval for each metric."""
        return uncertainty.intervals(self.protocol, self.units)

    @cached_property
    def assigned(self) -> dict[str, list[str]]:
        """Each test image's assigned words, or categories, best first."""
        self._require_same_scores()
        pairs, images, names = self._given.pairs(), self._catalog.images, self._catalog.columns
        pairs = pairs.where(np.lexsort((pairs.columns, -pairs.values, pairs.rows)))
        words = [names[column] for column in pairs.columns.tolist()]
        spans = pairwise(pairs.rows.searchsorted(np.arange(len(images) + 1)).tolist())
        return {image: words[start:stop] for image, (start, stop) in zip(images, spans, strict=True)}

    @cached_property
    def per_word(self) -> "DataFrame | None":
        """wH, wauto, wC, P, R and AP of each evaluated word. AP is NaN for word lists."""
        figures = PROTOCOLS[self.protocol].word_figures(self._measured.statistics)
        return self._by_word({**figures, "AP": figures.get("AP", np.nan)}) if figures else None

    @cached_property
    def retrieval(self) -> list[dict[str, float]] | None:
        """Retrieval precision and recall among the top n images, averaged over words."""
        return [
            {"n": n, "precision": float(precision.mean()), "recall": float(recall.mean())}
            for n, (precision, recall) in self._curve.items()
        ] or None

    @cached_property
    def retrieval_per_word(self) -> "DataFrame | None":
        """The same for each word, in columns P@1, R@1, P@5 and so on."""
        columns: dict[str, Any] = {}
        for n, (precision, recall) in self._curve.items():
            columns |= {f"P@{n}": precision, f"R@{n}": recall}
        return self._by_word(columns) if columns else None

    @cached_property
    def _curve(self) -> dict[int, tuple[Floats, Floats]]:
        return {} if self._measured.ranking is None else precision_and_recall_at(self._measured.ranking)

    def _require_same_scores(self) -> None:
        if self._measured.require_same_scores:
            self._measured.require_same_scores()

    def _by_word(self, columns: dict[str, Any]) -> "DataFrame":
        import pandas as pd

        words = [self._benchmark.words[word] for word in self._benchmark.evaluated_words]
        return pd.DataFrame(columns, index=pd.Index(words, name="word"))
