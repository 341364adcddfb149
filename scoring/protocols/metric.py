"""The declaration of a metric, from which tables, forms, exports, the API and the command show it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Metric:
    key: str
    heading: str
    """Its column's heading, which stands below `group`."""
    name: str
    """What a sentence calls it, where no group stands beside it."""
    group: str
    description: str
    formula: str
    reference: str
    """The BibTeX key of the paper whose use of the metric the field follows."""
    decimals: int = 3
    """How many are shown."""
    is_count: bool = False
    """Whether it counts words. Every other metric is a share between 0 and 1."""
    percent: bool = False
    """Whether the share is shown as a percentage."""
    leading: bool = True
    """Whether a table shows it even where there is no room for every metric."""
    derived_from: tuple[str, ...] = ()
    """The keys of the precision and the recall whose harmonic mean it is."""

    @property
    def scale(self) -> int:
        """What a value is multiplied by to be shown."""
        return 100 if self.percent else 1

    def format(self, value: float | None) -> str:
        if value is None:
            return "–"
        # Rounded as a share first, so that a percentage has the digits that the share would have.
        return f"{round(value, self.decimals + 2 * self.percent) * self.scale:.{self.decimals}f}"

    @property
    def derive(self) -> Callable[[Mapping[str, float]], float | None] | None:
        """Computes the metric from a paper's other figures. None if it does not follow from others."""
        return self._from_figures if self.derived_from else None

    def _from_figures(self, figures: Mapping[str, float]) -> float | None:
        sources = [figures[key] for key in self.derived_from if key in figures]
        return f1_score(*sources) if len(sources) == len(self.derived_from) else None


def f1_score(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0
