"""`annoscore score`: the metrics of one file, or their mean and standard deviation over several runs."""

import statistics
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError, PredictionError
from ..loading import load_benchmark
from ..protocols import PROTOCOLS, Metric, Protocol
from ..result import Result
from ..scorer import score
from .output import print_json, print_metrics, print_notices, print_table

Figures = dict[str, float | None]


@dataclass(frozen=True)
class Run:
    file: str
    metrics: Figures
    threshold: float | None
    notices: list[str]


def run(options: Namespace) -> None:
    _check_options(options)
    runs = []
    # A result holds on to its scores, so only the latest is kept.
    for path, result in zip(options.files, score_files(options.files, options), strict=True):
        runs.append(Run(str(path), result.metrics, result.threshold, result.notices))
    protocol, (means, deviations) = PROTOCOLS[result.protocol], _mean_and_deviation(runs)
    if options.json:
        document = {
            "protocol": protocol.key,
            "metrics": means,
            "sd": deviations,
            "runs": list(map(vars, runs)),
        }
        print_json(document | (_details(result, options) if len(runs) == 1 else {}))
    elif options.latex:
        _print_latex(protocol, runs, means, deviations)
    elif len(runs) == 1:
        _print_result(protocol, _details(result, options))
    else:
        headings = [f"mean ± sd of {len(runs)} runs"]
        print_metrics(protocol, headings, lambda metric: [" ± ".join(_spread(metric, means, deviations))])
        print_notices(_notices(runs))


def score_files(paths: Sequence[Path], options: Namespace) -> Iterator[Result]:
    """Each file's result. If any is refused, the problems of all are raised, each with its file's name."""
    benchmark, problems = load_benchmark(options.benchmark), []
    for path in paths:
        try:
            yield score(benchmark, path, options.protocol, threshold=options.threshold)
        except PredictionError as error:
            problems += [f"{path}: {problem}" if len(paths) > 1 else problem for problem in error.problems]
    if problems:
        raise PredictionError(*problems)


def _check_options(options: Namespace) -> None:
    if options.json and options.latex:
        raise InputError("Choose --json or --latex, not both.")
    if (options.per_word or options.assigned) and (options.latex or len(options.files) > 1):
        raise InputError("--per-word and --assigned go with one file, as text or JSON.")
    if len({path.resolve() for path in options.files}) < len(options.files):
        raise InputError("A file is named twice, which would count its run twice.")


def _mean_and_deviation(runs: list[Run]) -> tuple[Figures, Figures]:
    """A metric that any run lacks has neither, since a mean over the others would flatter it."""
    means: Figures = dict(runs[0].metrics)
    deviations: Figures = dict.fromkeys(means)
    for key in means if len(runs) > 1 else ():
        values = [value for run in runs if (value := run.metrics[key]) is not None]
        complete = len(values) == len(runs)
        means[key] = statistics.fmean(values) if complete else None
        deviations[key] = statistics.stdev(values) if complete else None
    return means, deviations


def _spread(metric: Metric, means: Figures, deviations: Figures) -> list[str]:
    """The mean and, where there is one, the standard deviation. A mean of counts gets a decimal."""
    mean, deviation = means[metric.key], deviations[metric.key]
    if deviation is None:
        return [metric.format(mean)]
    return [f"{value:.1f}" if metric.is_count else metric.format(value) for value in (mean, deviation)]


def _notices(runs: list[Run]) -> list[str]:
    """A notice that holds for every run is given once."""
    common = [notice for notice in runs[0].notices if all(notice in run.notices for run in runs)]
    return common + [
        f"{run.file}: {notice}" for run in runs for notice in run.notices if notice not in common
    ]


def _print_latex(protocol: Protocol, runs: list[Run], means: Figures, deviations: Figures) -> None:
    """The headings and the notices are comments, so that all of it can be pasted into a table."""
    cells = (r" $\pm$ ".join(_spread(metric, means, deviations)) for metric in protocol.metrics)
    for comment in (*_notices(runs), " & ".join(["Method", *(metric.name for metric in protocol.metrics)])):
        print("%", *comment.split())
    print(" & ".join(["Ours", *cells]).replace("–", "--"), r"\\")


def _details(result: Result, options: Namespace) -> dict[str, Any]:
    names = ["metrics", "threshold", "notices", "intervals", "retrieval", *["assigned"] * options.assigned]
    details = {name: getattr(result, name) for name in names}
    if options.per_word:
        if result.per_word is None:
            raise InputError(
                f"The {result.protocol} protocol has no figures for each word: leave out --per-word."
            )
        table = result.per_word.reset_index()
        details["per_word"] = table.astype(object).where(table.notna(), None).to_dict("records")
    return details


def _print_result(protocol: Protocol, details: dict[str, Any]) -> None:
    def cells(metric: Metric) -> list[str]:
        interval = details["intervals"][metric.key] or ()
        return [metric.format(details["metrics"][metric.key]), " to ".join(map(metric.format, interval))]

    if "assigned" in details:
        print(*(f"{image}: {', '.join(words)}" for image, words in details["assigned"].items()), "", sep="\n")
    if "per_word" in details:
        _print_records(details["per_word"])
        print()
    print_metrics(protocol, ["value", "95% interval"], cells)
    if details["retrieval"]:
        print("\nRetrieval among the top n images")
        _print_records(details["retrieval"])
    print_notices(details["notices"])


def _print_records(records: list[dict[str, Any]]) -> None:
    def cell(value: object) -> str:
        return "–" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)

    print_table([list(records[0]), *([cell(value) for value in record.values()] for record in records)])
