"""The ranks against plain comparison, on scores of every awkward spread."""

import numpy as np
import pytest

from scoring.metrics.ranking import rank_relevant
from tests.support.matrices import as_pairs, benchmark_of, labels
from tests.support.needs import library

SPREADS = {
    "logits": lambda x, limits: x,
    "probabilities": lambda x, limits: np.exp(8 * x),
    "log-probabilities": lambda x, limits: -np.exp(8 * x),
    "votes": lambda x, limits: np.round(2 * x.clip(0)),
    "signed zeros": lambda x, limits: np.round(x),
    "mostly left out": lambda x, limits: np.where(x > 1, x, -np.inf),
    "all left out": lambda x, limits: x - np.inf,
    "infinite": lambda x, limits: np.where(abs(x) > 1, x * np.inf, x),
    "huge": lambda x, limits: np.tanh(x) * limits.max,
    "denormal": lambda x, limits: np.round(9 * x) * limits.smallest_subnormal,
    "last bit": lambda x, limits: 1 + np.round(9 * x) * limits.eps,
    "negative last bit": lambda x, limits: -1 + np.round(9 * x) * limits.eps,
    "constant": lambda x, limits: 0 * x,
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("images", [1, 7, 64, 1001])
@pytest.mark.parametrize("ignored_share", [0, 0.2])
@pytest.mark.parametrize("form", [np.ascontiguousarray, np.asfortranarray, as_pairs])
def test_counts_are_exact(images, dtype, ignored_share, form):
    random = np.random.default_rng(images)
    names = random.permutation(4 * list(SPREADS))
    block = np.array(
        [SPREADS[name](random.standard_normal(images), np.finfo(dtype)) for name in names], dtype
    )
    relevant = random.random(block.shape) < random.choice([0, 0.005, 0.05, 0.5, 1], (len(block), 1))
    relevant[:, 0] = True
    ignored = ~relevant & (random.random(block.shape) < ignored_share)
    benchmark = benchmark_of(relevant.T, ignored=labels(ignored.T))

    ranking = rank_relevant(form(block.T), benchmark.relevant_by_word, benchmark.ignored_by_word)

    word, image = np.nonzero(relevant)
    is_higher, is_tied = (
        compare(block[word], block[word, image][:, None]) for compare in (np.greater, np.equal)
    )
    counts = [
        (mask & among[word]).sum(axis=1) for among in (~ignored, relevant) for mask in (is_higher, is_tied)
    ]
    found = zip(
        ranking.word, ranking.above, ranking.size, ranking.relevant_above, ranking.relevant, strict=True
    )
    assert sorted(found) == sorted(set(zip(word, *counts, strict=True)))


def test_a_score_of_zero_keeps_its_rank_where_denormal_numbers_are_flushed():
    torch = library("torch")
    benchmark, scores = benchmark_of(np.array([[1], [0], [0]])), np.array([[0], [-1], [-2]], np.float32)
    torch.set_flush_denormal(True)
    try:
        ranking = rank_relevant(scores, benchmark.relevant_by_word, benchmark.ignored_by_word)
    finally:
        torch.set_flush_denormal(False)
    assert (list(ranking.above), list(ranking.size)) == ([0], [1])
