"""Small benchmarks to test with, and slow, literal versions of the metrics to test against."""

from fractions import Fraction
from itertools import chain, groupby, permutations, product

import numpy as np

import scoring
from scoring.benchmarks.model import Benchmark, Labels
from scoring.predictions import Kind, Pairs, Predictions
from scoring.protocols import PROTOCOLS


def labels(truth, prefix="image"):
    return Labels(tuple(f"{prefix}{row}" for row in range(len(truth))), *np.nonzero(truth))


def benchmark_of(truth, **fields):
    """A benchmark from an images × words 0/1 matrix."""
    return Benchmark(tuple(f"word{word}" for word in range(len(truth[0]))), labels(truth), **fields)


def truth_of(benchmark):
    truth = np.zeros((len(benchmark.test.names), len(benchmark.words)), bool)
    truth[benchmark.test.rows, benchmark.test.words] = True
    return truth


def five_best(row):
    given = [column for column in range(len(row)) if row[column] != -np.inf]
    return sorted(given, key=lambda column: (-row[column], column))[:5]


def every_order(scores, relevant):
    """The relevance of the ranked images, for each order of the tied ones."""
    ranked = sorted(zip(scores, relevant, strict=True), key=lambda pair: -pair[0])
    ties = [[bool(pair[1]) for pair in group] for _, group in groupby(ranked, key=lambda pair: pair[0])]
    return [list(chain(*order)) for order in product(*map(permutations, ties))]


def exact_ap(hits):
    precisions = [Fraction(sum(hits[:rank]), rank) for rank, hit in enumerate(hits, 1) if hit]
    return sum(precisions) / len(precisions)


def as_pairs(scores, fill=-np.inf):
    """The matrix's cells above `fill` as sparse pairs, in a shuffled order."""
    rows, columns = np.nonzero(scores > fill)
    order = np.random.default_rng(0).permutation(len(rows))
    return Pairs(scores.shape, rows, columns, scores[rows, columns], fill).where(order)


def score_as_read(benchmark, scores, protocol="annotation", kind=Kind.SCORES, **options):
    """Scores a matrix or pairs just as they are, without the reader."""
    predictions = Predictions(PROTOCOLS[protocol].catalog(benchmark), scores, kind)
    return scoring.score(benchmark, predictions, protocol, **options)
