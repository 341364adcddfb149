import numpy as np

import scoring
from scoring.synthetic import make_benchmark, make_scores
from tests.support.matrices import truth_of


def test_labels_look_like_a_real_benchmark():
    benchmark = make_benchmark(images=500, words=260, train_images=4500)
    truth = truth_of(benchmark)
    assert 3.3 < truth.sum(axis=1).mean() < 3.6
    assert set(truth.sum(axis=1)) == {1, 2, 3, 4, 5}
    assert truth.sum(axis=0).max() > 15 * np.median(truth.sum(axis=0))
    assert len(benchmark.evaluated_words) == 260
    assert len({*benchmark.test.names, *benchmark.train.names}) == 5000


def test_images_have_their_category_s_words():
    benchmark = make_benchmark(images=50, words=["sky", "polar bear", *"abcdefgh"], categories=7)
    assert benchmark.words[:2] == ("sky", "polar bear")
    assert set(benchmark.test_categories) == set(range(7))
    for truth, category in zip(truth_of(benchmark), benchmark.test_categories, strict=True):
        assert list(np.flatnonzero(truth)) == list(
            benchmark.categories.words[benchmark.categories.rows == category]
        )


def test_the_seed_decides_the_data():
    first, again, other = (make_benchmark(images=40, words=12, seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(truth_of(first), truth_of(again))
    assert not np.array_equal(truth_of(first), truth_of(other))
    assert np.array_equal(make_scores(first), make_scores(again))
    assert not np.array_equal(make_scores(first), make_scores(first, seed=1))


def test_more_skill_scores_higher():
    benchmark = make_benchmark(images=300, words=50)
    f1 = [scoring.score(benchmark, make_scores(benchmark, skill=it)).metrics["f1"] for it in (0, 0.5, 1, 2)]
    assert f1 == sorted(set(f1))
