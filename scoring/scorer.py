"""The one path from predictions to a result, shared by the library, the command and the site."""

import math
from dataclasses import replace
from typing import Any

from . import arrays, notices
from .benchmarks.model import WHOLE, Benchmark
from .errors import BenchmarkError, PredictionError
from .metrics.chance import within_chance
from .predictions import Predictions
from .protocols import PROTOCOLS, Assignment, Protocol, protocol_for, protocol_named
from .reading import read_predictions
from .result import Result


def score(
    benchmark: Any,
    source: Any,
    protocol: str | None = None,
    *,
    threshold: float | None = None,
    ignored: Any = None,
    part: str | None = None,
) -> Result:
    """Scores predictions against the truth.

    `benchmark` is a `Benchmark`, or a 0/1 matrix of images × words. `source` is a prediction file's path, a
    matrix of scores in which higher is better, or `Predictions` that are already read. A matrix may be an
    array, a SciPy sparse matrix, a DataFrame or a PyTorch tensor.

    `protocol` is by default the benchmark's own, or else "annotation". `threshold` is the score from which
    a word counts as predicted, in a protocol that takes one. `ignored` is a 0/1 matrix of the pairs that
    count neither way. With `part`, "feedback" or "held-back", the predictions must still be for every test
    image, and that part is scored as a benchmark of its own.

    Raises PredictionError or BenchmarkError, with every cause and its cure, for what cannot be scored.
    """
    if isinstance(source, Benchmark):
        raise BenchmarkError("The benchmark comes first, and the scores second.")
    source = arrays.without_torch(source)
    if not isinstance(benchmark, Benchmark):
        benchmark = arrays.benchmark_from_matrix(protocol_named(protocol), benchmark, source, ignored)
    elif ignored is not None:
        benchmark = arrays.with_ignored(benchmark, ignored)
    chosen = protocol_for(benchmark, protocol)
    threshold = valid_threshold(chosen, threshold)
    scored = benchmark.part(part or WHOLE)
    if not scored.test.names:
        raise BenchmarkError(f"The {part} part of this benchmark has no images.")
    catalog = chosen.catalog(benchmark)
    predictions = source if isinstance(source, Predictions) else read_predictions(source, catalog)
    if (predictions.catalog.images, predictions.catalog.columns) != (catalog.images, catalog.columns):
        raise ValueError("These predictions were read for another benchmark or protocol.")

    # Whatever is said about the file is said of all of it, so it cannot tell which images are in the part.
    whole_file = assignment = check(predictions, chosen.key, threshold)
    if part and scored is not benchmark:
        predictions = predictions.select(benchmark.images_in(part))
        assignment = chosen.assign(predictions, whole_file.threshold)
    measured = chosen.measure(scored, predictions, assignment)
    metrics = chosen.summarise(measured.statistics)
    at_chance = within_chance(metrics, chosen.chance_levels(scored, assignment))
    column_order = notices.about_column_order(scored, predictions, chosen.word_figures(measured.statistics))
    return Result(
        protocol=chosen.key,
        metrics=metrics,
        notices=[*whole_file.notices, *column_order, *[notices.CHANCE] * at_chance],
        file_notices=whole_file.notices,
        short=whole_file.short,
        threshold=whole_file.threshold,
        at_chance=at_chance,
        _benchmark=scored,
        _catalog=catalog,
        _given=whole_file.given,
        _measured=measured,
    )


def check(predictions: Predictions, protocol: str, threshold: float | None = None) -> Assignment:
    """All that can be said about predictions without a test label: notices, `short` and the threshold."""
    chosen = protocol_named(protocol)
    assignment = chosen.assign(predictions, valid_threshold(chosen, threshold))
    return replace(assignment, notices=[*predictions.notices, *assignment.notices])


def valid_threshold(protocol: Protocol, threshold: float | None) -> float | None:
    """The threshold as a float, or PredictionError if the protocol takes none or it is no finite number."""
    if threshold is None:
        return None
    if not protocol.takes_threshold:
        others = " and ".join(key for key, other in PROTOCOLS.items() if other.takes_threshold)
        raise PredictionError(
            f"The {protocol.key} protocol takes no threshold, unlike {others}: leave it out."
        )
    try:
        number = float(threshold)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise PredictionError("The threshold must be one finite number, such as 0.5.")
    return number
