import numpy as np
import pytest

from scoring.metrics.selection import choose_best, select_at_least
from tests.support.matrices import as_pairs, five_best

every_form = pytest.mark.parametrize("form", [np.ascontiguousarray, np.asfortranarray, as_pairs])


def assert_holds(selection, expected):
    rows, columns = (axis.ravel() for axis in np.indices(expected.shape))
    weights = np.arange(expected.shape[1], dtype=float)
    assert np.array_equal(selection.has(rows, columns), expected.ravel())
    assert np.array_equal(selection.counts, expected.sum(axis=0))
    assert np.array_equal(selection.sums(weights), expected @ weights)
    assert np.array_equal(selection.pairs().dense() > -np.inf, expected)


@every_form
@pytest.mark.parametrize("shape", [(1, 1), (3, 2), (40, 9), (600, 3), (9, 128), (9, 129), (4, 600)])
@pytest.mark.parametrize("threshold", [-9, 1, 9])
def test_every_kind_of_selection_holds_the_cells_that_it_should(form, shape, threshold):
    scores = np.random.default_rng(0).standard_normal(shape).round()
    scores[scores < -1] = -np.inf
    best = {
        places: np.array([np.isin(np.arange(shape[1]), five_best(row)[:places]) for row in scores])
        for places in (3, 5)
    }
    assert_holds(choose_best(form(scores), 5), best[5])
    assert_holds(select_at_least(form(scores), threshold), scores >= threshold)
    assert_holds(select_at_least(form(scores), threshold).best(3), best[3] & (scores >= threshold))


@every_form
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("threshold", [0.3, 0.5, 0.7, 1e-60, -1e-60, 1e60, -1e60])
def test_a_threshold_is_compared_exactly_and_not_as_float32(form, threshold):
    scores = np.array([[0.3, 0.5, 0.7, 0, 3e38, -3e38, np.inf, -np.inf]], np.float32)
    expected = [float(score) >= threshold for score in scores[0]]
    assert list(select_at_least(form(scores), threshold).counts) == expected
