"""Each image's influence against scoring again without that image."""

import numpy as np
import pytest

from scoring.metrics import jackknife
from tests.support.matrices import as_pairs, benchmark_of, labels, score_as_read

SHAPES = {
    "distinct": lambda scores: scores,
    "tied": np.round,
    "mostly left out": lambda scores: np.where(scores > 0.7, scores.round(1), -np.inf),
    "constant": np.ones_like,
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", [np.asarray, as_pairs])
@pytest.mark.parametrize("shape", SHAPES)
def test_influences_are_those_of_leaving_each_image_out(form, shape):
    random = np.random.default_rng(1)
    truth = random.random((40, 7)) < [0.2, 0.3, 0, 0.5, 0.9, 0.3, 0.2]
    ignored = ~truth & (random.random(truth.shape) < 0.15)
    scores = SHAPES[shape](random.standard_normal(truth.shape) + truth)

    def result(kept):
        benchmark = benchmark_of(truth[kept], ignored=labels(ignored[kept]))
        return score_as_read(benchmark, form(scores[kept]), "multilabel", threshold=0.8)

    whole, without = result(slice(None)), [result(np.arange(40) != image).metrics for image in range(40)]
    batch = np.random.default_rng(jackknife.SEED).permutation(40)
    for key in whole.metrics:
        values = np.array([metrics[key] for metrics in without])
        assert whole.units[f"influence_{key}"][batch] == pytest.approx(values.mean() - values, abs=1e-7), key


def test_what_is_stored_stays_small_on_many_images():
    random = np.random.default_rng(0)
    benchmark = benchmark_of(random.random((30_000, 4)) < 0.2)
    result = score_as_read(benchmark, random.random((30_000, 4)), "multilabel")
    assert sum(values.nbytes for values in result.units.values()) < 60_000
