"""Sparse predictions give the figures of their dense form, in memory that follows their size."""

import tracemalloc

import numpy as np
import pytest
from scipy.sparse import csr_array

import scoring
from scoring.predictions import Kind
from scoring.protocols import PROTOCOLS
from scoring.synthetic import make_benchmark, make_scores
from tests.support.matrices import as_pairs, score_as_read


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize(("kind", "fill"), [*((kind, -np.inf) for kind in Kind), (Kind.SCORES, 0)])
@pytest.mark.parametrize("lowest", [-9, 1, 9])
@pytest.mark.parametrize("scale", [1, 0.15], ids=["logits", "probabilities"])
def test_pairs_score_as_their_dense_form(protocol, kind, fill, lowest, scale):
    benchmark = make_benchmark(images=150, words=40, train_images=20, categories=30)
    scores = make_scores(benchmark, protocol).round(1)
    scores = np.where(scores < max(lowest, fill), fill, scores * scale)
    ignored = np.random.default_rng(0).random((150, 40)) < 0.1
    dense, sparse = (
        score_as_read(benchmark, form, protocol, kind, ignored=ignored)
        for form in (scores, as_pairs(scores, fill))
    )
    for name in ("metrics", "notices", "short", "retrieval", "assigned"):
        assert getattr(sparse, name) == getattr(dense, name)
    for name, values in dense.units.items():
        assert sparse.units[name] == pytest.approx(values, abs=1e-8)


@pytest.mark.parametrize("protocol", ["annotation", "multilabel"])
@pytest.mark.parametrize("highest", [1, 9], ids=["probabilities", "zeros reach the threshold"])
def test_memory_follows_the_pairs_and_not_the_board(protocol, highest):
    images, words = 20_000, 10_000
    benchmark, random = make_benchmark(images=images, words=words), np.random.default_rng(0)
    columns = (random.integers(words, size=(images, 1)) + np.arange(5)) % words
    cells = np.arange(images).repeat(5), columns.ravel()
    scores = csr_array((highest * random.random(5 * images), cells), shape=(images, words))
    tracemalloc.start()
    assert scoring.score(benchmark, scores, protocol).units
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < images * words / 5


@pytest.mark.parametrize("protocol", ["annotation", "multilabel"])
@pytest.mark.parametrize("train_images", [0, 9])
def test_a_scipy_matrix_scores_as_its_dense_form(protocol, train_images):
    """With so few training images, the columns are a reduced vocabulary."""
    benchmark = make_benchmark(images=150, words=40, train_images=train_images)
    scores = make_scores(benchmark).clip(1) - 1
    if train_images:
        scores = scores[:, np.unique(benchmark.train.words)]
        assert scores.shape[1] < 40
    for matrix in (scores, scores.T, scores / 9, (scores * 3).astype(int)):
        dense, sparse = (scoring.score(benchmark, form, protocol) for form in (matrix, csr_array(matrix)))
        assert (sparse.metrics, sparse.assigned) == (dense.metrics, dense.assigned)
