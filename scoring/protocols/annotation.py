"""Annotation and ranked retrieval, as on Corel5k: five words for each image, and means over words."""

import numpy as np

from ..metrics.family import Family, Floats, Statistics, family, harmonic_mean, ratio
from ..predictions import Predictions
from .base import Assignment
from .five_best import FIVE, assign_five_best
from .metric import Metric
from .words import WordProtocol, precision_and_recall

METRICS = (
    Metric(
        key="precision",
        heading="P",
        name="P",
        group="Semantic Annotation",
        description="Mean per-word precision: of the images annotated with a word, the share that truly "
        "have it, averaged over words. A word that is never assigned counts as 0.",
        formula="mean over words of wC / wauto",
        reference="feng2004",
    ),
    Metric(
        key="recall",
        heading="R",
        name="R",
        group="Semantic Annotation",
        description="Mean per-word recall: of the images that truly have a word, the share annotated with "
        "it, averaged over words.",
        formula="mean over words of wC / wH",
        reference="feng2004",
    ),
    Metric(
        key="f1",
        heading="F1",
        name="F1",
        group="Semantic Annotation",
        description="The harmonic mean of mean precision and mean recall, not an average of per-word F1.",
        formula="2 · P · R / (P + R)",
        reference="moran2014",
        derived_from=("precision", "recall"),
    ),
    Metric(
        key="nzr",
        heading="# words NZR",
        name="# words NZR",
        group="Semantic Annotation",
        description="Words with non-zero recall, also called N+: those assigned correctly at least once.",
        formula="number of words with wC > 0",
        reference="feng2004",
        decimals=0,
        is_count=True,
    ),
    Metric(
        key="map",
        heading="MAP (All)",
        name="MAP (All)",
        group="Ranked Retrieval",
        description="Mean average precision. A word's AP is the mean precision at the ranks of its relevant "
        "images, without interpolation; with tied scores, the mean over every order of the tied images.",
        formula="mean over words of AP",
        reference="feng2004",
    ),
    Metric(
        key="map_nzr",
        heading="MAP (NZR)",
        name="MAP (NZR)",
        group="Ranked Retrieval",
        description="Mean average precision over the words with non-zero recall alone.",
        formula="mean over words with wC > 0 of AP",
        reference="feng2004",
    ),
)


class Annotation(WordProtocol):
    key = "annotation"
    title = "Annotation and ranked retrieval"
    description = (
        "Each test image is annotated with its five best words, and for each word all test images are "
        "ranked by score. Figures are means over the words that occur in both the training and the test set."
    )
    version = 2
    metrics = METRICS
    main_metric = "f1"
    unit = "word"
    longest_list = FIVE
    precision_recall = ("precision", "recall")

    def assign(self, predictions: Predictions, threshold: float | None) -> Assignment:
        return assign_five_best(predictions, "words")

    def families(self, statistics: Statistics) -> list[Family]:
        recalled = statistics["wC"] > 0
        if not len(recalled):
            return []
        each = np.ones(len(recalled))
        found = [family(_annotation_means, each, *precision_and_recall(statistics), recalled)]
        if "AP" in statistics:
            found.append(
                family(_retrieval_means, each, statistics["AP"], recalled, statistics["AP"] * recalled)
            )
        return found


def _annotation_means(
    words: Floats, precision: Floats, recall: Floats, recalled: Floats
) -> dict[str, Floats]:
    precision, recall = precision / words, recall / words
    return {"precision": precision, "recall": recall, "f1": harmonic_mean(precision, recall), "nzr": recalled}


def _retrieval_means(words: Floats, ap: Floats, recalled: Floats, recalled_ap: Floats) -> dict[str, Floats]:
    return {"map": ap / words, "map_nzr": ratio(recalled_ap, recalled)}


ANNOTATION = Annotation()
