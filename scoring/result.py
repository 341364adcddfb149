"""What scoring returns. Anything beyond the metrics and notices is computed when first asked for."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import uncertainty
from .metrics.annotation import precision_and_recall
from .metrics.ranking import Ranking
from .metrics.retrieval import precision_and_recall_at

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False)
class Result:
    protocol: str
    metrics: dict[str, float | None]
    notices: list[str]
    short: bool
    """Whether some image got fewer than five words, which can raise P."""
    units: dict[str, NDArray[Any]] = field(repr=False)
    """The figures for each evaluated word, or each image, from which the metrics follow."""
    _benchmark_words: tuple[str, ...] = field(repr=False)
    _evaluated: NDArray[np.intp] = field(repr=False)
    _ranking: Ranking | None = field(repr=False)

    @cached_property
    def intervals(self) -> dict[str, tuple[float, float] | None]:
        """A seeded 95% bootstrap interval for each metric."""
        return uncertainty.intervals(self.protocol, self.units)

    @cached_property
    def per_word(self) -> "DataFrame | None":
        """wH, wauto, wC, P, R and AP of each evaluated word. AP is NaN for word lists."""
        if "wH" not in self.units:
            return None
        precision, recall = precision_and_recall(self.units)
        counts = {name: self.units[name] for name in ("wH", "wauto", "wC")}
        return self._by_word(counts | {"P": precision, "R": recall, "AP": self.units.get("AP", np.nan)})

    @cached_property
    def retrieval(self) -> list[dict[str, float]] | None:
        """Retrieval precision and recall among the top n images, averaged over words."""
        if self._ranking is None:
            return None
        return [
            {"n": n, "precision": float(precision.mean()), "recall": float(recall.mean())}
            for n, (precision, recall) in precision_and_recall_at(self._ranking).items()
        ]

    @cached_property
    def retrieval_per_word(self) -> "DataFrame | None":
        """The same for each word, in columns P@1, R@1, P@5 and so on."""
        if self._ranking is None:
            return None
        columns: dict[str, Any] = {}
        for n, (precision, recall) in precision_and_recall_at(self._ranking).items():
            columns |= {f"P@{n}": precision, f"R@{n}": recall}
        return self._by_word(columns)

    def _by_word(self, columns: dict[str, Any]) -> "DataFrame":
        import pandas as pd

        words = [self._benchmark_words[word] for word in self._evaluated]
        return pd.DataFrame(columns, index=pd.Index(words, name="word"))
