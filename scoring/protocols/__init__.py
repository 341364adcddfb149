"""Each protocol's metrics, declared once. Tables, forms, exports, the API and the command derive from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

# Raise this whenever a stored file could score differently: the site then rescores every upload.
SCORER_VERSION = 1


@dataclass(frozen=True)
class Metric:
    key: str
    heading: str
    group: str
    description: str
    formula: str
    reference: str
    """The BibTeX key of the paper whose use of the metric the field follows."""
    decimals: int = 3
    """0 marks a count of words; every other metric is a share between 0 and 1."""
    derive: Callable[[Mapping[str, float]], float | None] | None = None
    """Computes the metric from the others, for results taken from a paper."""

    @property
    def is_count(self) -> bool:
        return self.decimals == 0

    def format(self, value: float | None) -> str:
        return "–" if value is None else f"{value:.{self.decimals}f}"


@dataclass(frozen=True)
class Protocol:
    key: str
    title: str
    description: str
    metrics: tuple[Metric, ...]
    main_metric: str
    """The key of the metric that orders a table by default."""
    label: str
    """What a prediction file has a column for."""
    unit: str
    """What intervals and the paired test resample."""

    def metric(self, key: str) -> Metric:
        return next(metric for metric in self.metrics if metric.key == key)


def f1_score(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def _derive_f1(figures: Mapping[str, float]) -> float | None:
    if "precision" in figures and "recall" in figures:
        return f1_score(figures["precision"], figures["recall"])
    return None


ANNOTATION = Protocol(
    key="annotation",
    title="Annotation and ranked retrieval",
    description=(
        "Each test image is annotated with its five best words, and for each word all test images are "
        "ranked by score. Figures are means over the words that occur in both the training and the test set."
    ),
    main_metric="f1",
    label="word",
    unit="word",
    metrics=(
        Metric(
            "precision",
            "P",
            "Semantic Annotation",
            "Of the images annotated with a word, the share that truly have it, averaged over words. "
            "A word that is never assigned counts as 0.",
            "mean over words of wC / wauto",
            "duygulu2002",
        ),
        Metric(
            "recall",
            "R",
            "Semantic Annotation",
            "Of the images that truly have a word, the share annotated with it, averaged over words.",
            "mean over words of wC / wH",
            "duygulu2002",
        ),
        Metric(
            "f1",
            "F1",
            "Semantic Annotation",
            "The harmonic mean of the two averages P and R, not an average of per-word F1.",
            "2 · P · R / (P + R)",
            "moran2014",
            derive=_derive_f1,
        ),
        Metric(
            "nzr",
            "# words NZR",
            "Semantic Annotation",
            "Words with non-zero recall, also called N+: those assigned correctly at least once.",
            "number of words with wC > 0",
            "lavrenko2003",
            decimals=0,
        ),
        Metric(
            "map",
            "MAP (All)",
            "Ranked Retrieval",
            "Mean average precision. A word's AP is the mean precision at the ranks of its relevant "
            "images, without interpolation; with tied scores, the mean over every order of the tied images.",
            "mean over words of AP",
            "feng2004",
        ),
        Metric(
            "map_nzr",
            "MAP (NZR)",
            "Ranked Retrieval",
            "Mean average precision over the words with non-zero recall alone.",
            "mean over words with wC > 0 of AP",
            "feng2004",
        ),
    ),
)

CATEGORIZATION = Protocol(
    key="categorization",
    title="Category-based annotation",
    description=(
        "Each test image is given its five best categories and inherits their words. "
        "Figures are means over the test images."
    ),
    main_metric="accuracy_r1",
    label="category",
    unit="image",
    metrics=(
        *(
            Metric(
                f"accuracy_r{rank}",
                f"r={rank}",
                "Image Categorization Accuracy",
                "The share of images whose true category is "
                + ("ranked first." if rank == 1 else f"among the best {rank}."),
                f"images with rank of true category ≤ {rank} / all images",
                "li2003",
            )
            for rank in range(1, 6)
        ),
        Metric(
            "coverage_thresholded",
            "th=0.0649",
            "Mean Coverage",
            "Coverage by significant words alone. A word that describes a share p of all categories and "
            "occurs in j of the five is significant if P(Binomial(5, p) ≥ j) < 0.0649. This is our reading "
            "of Li and Wang (2003), not checked against the paper's full text.",
            "mean over images of |true words ∩ significant words| / |true words|",
            "li2003",
            decimals=4,
        ),
        Metric(
            "coverage",
            "no th",
            "Mean Coverage",
            "The share of an image's true words found in any of its five categories, averaged over images.",
            "mean over images of |true words ∩ words of the five| / |true words|",
            "li2003",
            decimals=4,
        ),
    ),
)

PROTOCOLS = {protocol.key: protocol for protocol in (ANNOTATION, CATEGORIZATION)}
