"""Sparse predictions give the figures of their dense form, in memory that follows their size."""

import tracemalloc

import numpy as np
import pytest

from scoring.predictions import Kind, Pairs
from scoring.protocols import PROTOCOLS
from scoring.synthetic import make_benchmark, make_scores
from tests.support.matrices import as_pairs, score_as_read


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("kind", Kind)
@pytest.mark.parametrize("lowest", [-9, 1, 9])
def test_pairs_score_as_their_dense_form(protocol, kind, lowest):
    benchmark = make_benchmark(images=150, words=40, train_images=20, categories=30)
    scores = make_scores(benchmark, protocol).round(1)
    scores[scores < lowest] = -np.inf
    ignored = np.random.default_rng(0).random((150, 40)) < 0.1
    dense, sparse = (
        score_as_read(benchmark, form, protocol, kind, ignored=ignored) for form in (scores, as_pairs(scores))
    )
    for name in ("metrics", "notices", "short", "retrieval", "assigned"):
        assert getattr(sparse, name) == getattr(dense, name)
    for name, values in dense.units.items():
        assert sparse.units[name] == pytest.approx(values, abs=1e-8)


@pytest.mark.parametrize("protocol", ["annotation", "multilabel"])
def test_memory_follows_the_pairs_and_not_the_board(protocol):
    images, words = 20_000, 10_000
    benchmark, random = make_benchmark(images=images, words=words), np.random.default_rng(0)
    columns = (random.integers(words, size=(images, 1)) + np.arange(5)) % words
    pairs = Pairs((images, words), np.arange(images).repeat(5), columns.ravel(), random.random(5 * images))
    tracemalloc.start()
    assert score_as_read(benchmark, pairs, protocol).units
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < images * words / 5
