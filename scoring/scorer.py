"""The one path from predictions to a result, shared by the library, the command and the site."""

from typing import Any

from . import notices
from .benchmarks.model import Benchmark
from .chance import no_better_than_chance
from .metrics.choice import choose_best
from .metrics.summary import MEASURE, summarise
from .predictions import Predictions
from .reading import read_predictions
from .result import Result


def score(benchmark: Benchmark, source: Any, protocol: str = "annotation") -> Result:
    """Scores a prediction file's path, an array, a DataFrame, or `Predictions` that are already read.

    Raises PredictionError, with every cause and its cure, if the predictions cannot be scored.
    """
    catalog = benchmark.catalog(protocol)
    predictions = source if isinstance(source, Predictions) else read_predictions(source, catalog)
    if (predictions.catalog.images, predictions.catalog.columns) != (catalog.images, catalog.columns):
        raise ValueError("These predictions were read for another benchmark or protocol.")
    choice = choose_best(predictions.scores)
    units, ranking = MEASURE[protocol](benchmark, predictions, choice)
    metrics = summarise(protocol, units)
    remarks = notices.about_file(predictions, choice)
    if no_better_than_chance(metrics, choice, benchmark.train):
        remarks.append(notices.CHANCE)
    short = bool(choice.short.any())
    return Result(
        protocol, metrics, remarks, short, units, benchmark.words, benchmark.evaluated_words, ranking
    )
