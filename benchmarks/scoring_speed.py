"""`scoring.score` on an array, beside its peers: python -m benchmarks.scoring_speed [SIZE ...]"""

import sys
import tracemalloc
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np

import scoring
from scoring.synthetic import make_benchmark, make_scores
from scoring.uncertainty import intervals, paired_test

from .scoring_peers import prepare_trec_eval, truth_matrix, with_numpy, with_scikit_learn
from .timing import best_time, duration, print_setting, print_table

SIZES = {
    "corel5k": (500, 260),
    "iaprtc12": (1_962, 291),
    "corel30k": (3_170, 950),
    "psu": (35_817, 442),
    "psu-x10": (358_170, 442),
}
PSU_CATEGORIES = 600
# pytrec_eval's dictionaries take over 100 bytes a score.
TREC_EVAL_CELLS = 20_000_000


def against_peers(size: str) -> Iterator[list[str]]:
    images, words = SIZES[size]
    benchmark = make_benchmark(images=images, words=words)
    truth = truth_matrix(benchmark)
    for dtype, tied in product(("float64", "float32"), (False, True)):
        scores = make_scores(benchmark).astype(dtype, copy=False)
        if tied:
            # Like the votes of a few neighbours: mostly zeros, and about ten other values.
            scores = np.round(2 * scores.clip(0.5) - 1)
        ours = best_time(partial(scoring.score, benchmark, scores), budget=2)
        metrics = scoring.score(benchmark, scores).metrics
        # Ties make the peers differ by design, and float32 has a few by accident.
        expected = (
            None if tied or dtype == "float32" else [metrics[key] for key in ("precision", "recall", "map")]
        )
        cells = [
            _peer(partial(peer, truth, scores), ours, expected) for peer in (with_scikit_learn, with_numpy)
        ]
        fits = scores.size <= TREC_EVAL_CELLS
        cells.append(_peer(prepare_trec_eval(truth, scores), ours, expected) if fits else "not run")
        yield [f"{size}, {images:,} × {words}", dtype, "heavy" if tied else "none", duration(ours), *cells]


def _peer(work: Callable[[], object], ours: float, expected: list[float | None] | None) -> str:
    answers: list[object] = []
    seconds = best_time(lambda: answers.append(work()), budget=2)
    if expected:
        answer = np.atleast_1d(np.array(answers[0]))
        np.testing.assert_allclose(answer, np.array(expected[-len(answer) :]), rtol=0, atol=1e-7)
    return f"{duration(seconds)} ({seconds / ours:.1f}x)"


def other_costs(size: str) -> Iterator[list[str]]:
    images, words = SIZES[size]
    for protocol in ["annotation", "categorization"] if size.startswith("psu") else ["annotation"]:
        categories = PSU_CATEGORIES if protocol == "categorization" else 0
        benchmark = make_benchmark(images=images, words=words, categories=categories)
        other = scoring.score(benchmark, make_scores(benchmark, protocol, seed=1), protocol).units
        scores = make_scores(benchmark, protocol)
        tracemalloc.start()
        units = scoring.score(benchmark, scores, protocol).units
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        jobs = (
            partial(scoring.score, benchmark, scores, protocol),
            partial(scoring.score, benchmark, np.asfortranarray(scores), protocol),
            partial(intervals, protocol, units),
            partial(paired_test, protocol, units, other),
        )
        yield [
            size,
            protocol,
            *(duration(best_time(job)) for job in jobs),
            f"{1 + peak / scores.nbytes:.2f}x",
        ]


def main(sizes: list[str]) -> None:
    if not set(sizes) <= set(SIZES):
        sys.exit(f"The sizes are: {' '.join(SIZES)}")
    print_setting("numpy", "scikit-learn", "pytrec-eval-terrier")
    print_table(
        "Scoring an array (in brackets, how many times as long as `scoring.score`)",
        ["size", "type", "ties", "scoring.score", "scikit-learn", "NumPy argsort", "pytrec_eval, MAP only"],
        (row for size in sizes for row in against_peers(size)),
    )
    print_table(
        "Layouts, statistics and memory (float64; the peak includes the matrix)",
        ["size", "protocol", "row-major", "column-major", "intervals", "paired test", "peak / matrix"],
        (row for size in sizes for row in other_costs(size)),
    )


if __name__ == "__main__":
    main(sys.argv[1:] or list(SIZES))
