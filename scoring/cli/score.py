"""`annoscore score`: one file's metrics."""

from argparse import Namespace
from typing import Any

from ..errors import InputError
from ..loading import load_benchmark
from ..protocols import PROTOCOLS, Metric
from ..result import Result
from ..scorer import score
from .output import print_json, print_metrics, print_notices, print_table


def run(options: Namespace) -> None:
    if options.per_word and PROTOCOLS[options.protocol].unit != "word":
        raise InputError(
            f"The {options.protocol} protocol has no figures for each word: leave out --per-word."
        )
    result = score(load_benchmark(options.folder), options.file, options.protocol)
    if options.json:
        names = ("protocol", "metrics", "notices", "intervals", "retrieval")
        document = {name: getattr(result, name) for name in names}
        print_json(document | ({"per_word": _per_word(result)} if options.per_word else {}))
        return
    if options.per_word:
        _print_records(_per_word(result))
        print()
    print_metrics(
        PROTOCOLS[result.protocol], ["value", "95% interval"], lambda metric: _cells(metric, result)
    )
    if result.retrieval:
        print("\nRetrieval among the top n images")
        _print_records(result.retrieval)
    print_notices(result.notices)


def _cells(metric: Metric, result: Result) -> list[str]:
    interval = result.intervals[metric.key] or ()
    return [metric.format(result.metrics[metric.key]), " to ".join(map(metric.format, interval))]


def _per_word(result: Result) -> list[dict[Any, Any]]:
    assert result.per_word is not None
    table = result.per_word.reset_index()
    return table.astype(object).where(table.notna(), None).to_dict("records")


def _print_records(records: list[dict[str, Any]]) -> None:
    def cell(value: object) -> str:
        return "–" if value is None else f"{value:.3f}" if isinstance(value, float) else str(value)

    print_table([list(records[0]), *([cell(value) for value in record.values()] for record in records)])
