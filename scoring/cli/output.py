"""Printing for people and for scripts."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence

from ..protocols import Metric, Protocol


def print_json(document: Mapping[str, object]) -> None:
    print(json.dumps(document, indent=2, allow_nan=False))


def print_table(rows: Sequence[Sequence[str]]) -> None:
    """The first column flush left and the others flush right. Short rows are filled with blanks."""
    widths = [max(len(row[column]) for row in rows if column < len(row)) for column in range(len(rows[0]))]
    for name, *figures in rows:
        print("  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])]).rstrip())


def print_metrics(
    protocol: Protocol, headings: Sequence[str], cells: Callable[[Metric], Sequence[str]]
) -> None:
    rows, group = [["", *headings]], None
    for metric in protocol.metrics:
        if metric.group != group:
            rows.append([group := metric.group])
        rows.append([f"  {metric.heading}", *cells(metric)])
    print_table(rows)


def print_notices(notices: Iterable[str]) -> None:
    if lines := [f"Note: {notice}" for notice in notices]:
        print("", *lines, sep="\n")
