"""The bucket count against plain comparison, on scores of every awkward spread."""

import numpy as np
import pytest

from scoring.metrics.counting import count_higher

SPREADS = {
    "logits": lambda x, limits: x,
    "probabilities": lambda x, limits: np.exp(8 * x),
    "log-probabilities": lambda x, limits: -np.exp(8 * x),
    "votes": lambda x, limits: np.round(2 * x.clip(0)),
    "signed zeros": lambda x, limits: np.round(x),
    "mostly left out": lambda x, limits: np.where(x > 1, x, -np.inf),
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
@pytest.mark.parametrize("sparse", [0, 1], ids=["in buckets", "sorted"])
def test_counts_are_exact(images, dtype, sparse, monkeypatch):
    monkeypatch.setattr("scoring.metrics.counting.SPARSE", sparse)
    random = np.random.default_rng(images)
    names = random.permutation(4 * list(SPREADS))
    block = np.array(
        [SPREADS[name](random.standard_normal(images), np.finfo(dtype)) for name in names], dtype
    )
    relevant = random.random(block.shape) < random.choice([0, 0.005, 0.05, 0.5, 1], (len(block), 1))
    relevant[:, 0] = True
    word, image = np.nonzero(relevant)

    higher, at_least = count_higher(block, word, image)

    wanted = block[word, image][:, None]
    expected = zip(word, (block[word] > wanted).sum(axis=1), (block[word] >= wanted).sum(axis=1), strict=True)
    assert sorted(zip(word, higher, at_least, strict=True)) == sorted(expected)
