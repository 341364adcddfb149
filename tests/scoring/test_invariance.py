"""What must not change a result, to the last bit."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import scoring
from scoring.protocols import PROTOCOLS
from scoring.synthetic import make_benchmark, make_scores
from tests.support.matrices import benchmark_of, truth_of


@pytest.fixture(params=[(protocol, seed) for protocol in PROTOCOLS for seed in range(3)])
def case(request):
    """Scores in quarters, so that ties abound, and a check that another source scores the same."""
    protocol, seed = request.param
    benchmark = make_benchmark(images=90, words=30, train_images=40, categories=17, seed=seed)
    scores = np.round(make_scores(benchmark, protocol, seed=seed) * 4) / 4
    catalog = PROTOCOLS[protocol].catalog(benchmark)
    expected = scoring.score(benchmark, scores, protocol).metrics

    def assert_same(source, transform=lambda value: value):
        """A threshold goes through the same transform as the scores."""
        threshold = transform(0.0) if PROTOCOLS[protocol].takes_threshold else None
        assert scoring.score(benchmark, source, protocol, threshold=threshold).metrics == expected

    return pd.DataFrame(scores, index=list(catalog.images), columns=list(catalog.columns)), assert_same


def test_the_order_of_named_rows_and_columns(case):
    frame, assert_same = case
    assert_same(frame.sample(frac=1, random_state=1))
    assert_same(frame.sample(frac=1, random_state=2, axis="columns"))


def test_an_increasing_transform(case):
    frame, assert_same = case
    scores = frame.to_numpy()
    for transform in (
        np.exp,
        lambda x: x**3,
        lambda x: x * 1e300,
        lambda x: x * 1e-300,
        lambda x: 1 + x * 1e-14,
    ):
        assert_same(transform(scores), transform)
    assert_same(np.where(scores == scores.max(), np.inf, scores))


def test_the_type_and_layout_of_an_array(case):
    frame, assert_same = case
    scores = frame.to_numpy()
    for dtype in (np.float16, np.float32, ">f8", np.longdouble):
        assert_same(scores.astype(dtype))
    assert_same((scores * 4).astype(int))
    assert_same(np.ascontiguousarray(scores))
    assert_same(np.asfortranarray(scores))
    assert_same(scores.T)
    assert_same(scores.repeat(2, axis=1)[:, ::2])


def test_the_container(case, tmp_path):
    frame, assert_same = case
    frame.to_csv(tmp_path / "named.csv.gz")
    frame.to_parquet(tmp_path / "named.parquet")
    frame.stack().to_csv(tmp_path / "triples.csv", header=False)
    np.save(tmp_path / "bare.npy", frame.to_numpy())
    np.savetxt(tmp_path / "bare.txt", frame.to_numpy())
    savemat(tmp_path / "bare.mat", {"scores": frame.to_numpy()})
    for path in tmp_path.iterdir():
        assert_same(path)


@pytest.mark.parametrize("seed", range(3))
def test_the_official_order_of_the_images(seed):
    benchmark = make_benchmark(images=120, words=25, seed=seed)
    scores, order = make_scores(benchmark, seed=seed).round(), np.random.default_rng(seed).permutation(120)
    reordered = scoring.score(benchmark_of(truth_of(benchmark)[order]), scores[order])
    original = scoring.score(benchmark, scores)
    assert (reordered.metrics, reordered.retrieval) == (original.metrics, original.retrieval)
