"""`annoscore compare`: the paired test between two files."""

from argparse import Namespace
from dataclasses import asdict

from ..protocols import PROTOCOLS, Metric
from ..uncertainty import LEVEL, Difference, paired_test
from .output import print_json, print_metrics, print_notices
from .score import score_files


def run(options: Namespace) -> None:
    a, b = score_files([options.a, options.b], options)
    protocol = PROTOCOLS[a.protocol]
    differences = paired_test(protocol.key, a.units, b.units)
    if options.json:
        tests = {key: it and asdict(it) | {"significant": it.significant} for key, it in differences.items()}
        sides = {name: {"metrics": it.metrics, "notices": it.notices} for name, it in (("a", a), ("b", b))}
        print_json({"protocol": protocol.key, **sides, "differences": tests})
        return

    def cells(metric: Metric) -> list[str]:
        figures = [metric.format(result.metrics[metric.key]) for result in (a, b)]
        return figures + _test_cells(metric, differences[metric.key])

    print(f"A: {options.a}\nB: {options.b}\n")
    print_metrics(protocol, ["A", "B", "A - B", "p", "verdict"], cells)
    print(f"\n{protocol.test_description}, two-sided, at the {LEVEL:.0%} level.")
    print_notices(f"{name}: {notice}" for name, result in (("A", a), ("B", b)) for notice in result.notices)


def _test_cells(metric: Metric, test: Difference | None) -> list[str]:
    if test is None:
        return ["–", "–", "no test"]
    verdict = f"{'A' if test.difference > 0 else 'B'} is better" if test.significant else "within noise"
    return [f"{test.difference * metric.scale:+.{metric.decimals}f}", f"{test.p_value:.4f}", verdict]
