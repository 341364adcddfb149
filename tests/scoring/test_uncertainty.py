import io
from itertools import product

import numpy as np
import pytest
from scipy.stats import binom, binomtest, bootstrap

import scoring
from scoring.protocols import PROTOCOLS
from scoring.synthetic import make_benchmark, make_scores
from scoring.uncertainty import Difference, intervals, paired_test

BENCHMARK = make_benchmark(images=400, words=120, categories=80)
both_protocols = pytest.mark.parametrize("protocol", ["annotation", "categorization"])


def result_of(protocol, benchmark=BENCHMARK, **noise):
    return scoring.score(benchmark, make_scores(benchmark, protocol, **noise), protocol)


@both_protocols
def test_intervals_agree_with_scipy_resampling_one_unit_at_a_time(protocol):
    result = result_of(protocol)

    def metrics(drawn):
        return list(
            PROTOCOLS[protocol].summarise({name: it[drawn] for name, it in result.units.items()}).values()
        )

    everything = np.arange(len(next(iter(result.units.values()))))
    peer = bootstrap([everything], metrics, n_resamples=3000, method="percentile", random_state=1)
    for key, low, high in zip(result.metrics, *peer.confidence_interval, strict=True):
        assert result.intervals[key] == pytest.approx((low, high), abs=0.06 * (high - low)), key


def test_the_interval_of_accuracy_on_many_images_is_the_binomial_one():
    result = result_of("categorization", make_benchmark(images=35_817, words=40, categories=30))
    expected = binom.ppf([0.025, 0.975], 35_817, result.metrics["accuracy_r1"]) / 35_817
    assert result.intervals["accuracy_r1"] == pytest.approx(tuple(expected), abs=4e-4)


@both_protocols
def test_stored_units_give_the_same_intervals(protocol):
    result, stored = result_of(protocol), io.BytesIO()
    np.savez(stored, **result.units)
    stored.seek(0)
    assert intervals(protocol, np.load(stored)) == result.intervals


def test_p_values_agree_with_enumerating_every_swap():
    benchmark = make_benchmark(images=60, words=10)
    a, b = (
        result_of("annotation", benchmark, skill=skill, seed=seed) for skill, seed in ((0.5, 1), (0.4, 2))
    )

    def mix(swapped, first, second):
        units = {name: np.where(swapped, second.units[name], first.units[name]) for name in first.units}
        return np.array(list(PROTOCOLS["annotation"].summarise(units).values()))

    gaps = np.array([abs(mix(it, a, b) - mix(it, b, a)) for it in product([False, True], repeat=10)])
    tests = paired_test("annotation", a.units, b.units)
    assert [test.p_value for test in tests.values()] == pytest.approx(
        list((gaps >= gaps[0] - 1e-12).mean(axis=0)), abs=0.015
    )
    assert [test.difference for test in tests.values()] == [a.metrics[key] - b.metrics[key] for key in tests]


def test_the_test_of_accuracy_is_the_exact_sign_test():
    a, b = result_of("categorization", skill=1.1, seed=1), result_of("categorization", seed=2)
    right_a, right_b = a.units["rank"] == 1, b.units["rank"] == 1
    expected = binomtest(int((right_a & ~right_b).sum()), int((right_a != right_b).sum())).pvalue
    test = paired_test("categorization", a.units, b.units)["accuracy_r1"]
    assert test.p_value == pytest.approx(expected, abs=0.015)


@both_protocols
def test_a_real_gain_is_significant_and_no_gain_is_not(protocol):
    weak, strong = result_of(protocol, skill=0.3), result_of(protocol, skill=1.5, seed=1)
    assert all(
        it.significant and it.difference > 0
        for it in paired_test(protocol, strong.units, weak.units).values()
    )
    assert set(paired_test(protocol, weak.units, weak.units).values()) == {Difference(0, 1)}


@both_protocols
def test_the_order_of_the_two_results_changes_only_the_sign(protocol):
    a, b = result_of(protocol, seed=1).units, result_of(protocol, seed=2).units
    mirrored = {
        key: Difference(-it.difference, it.p_value) for key, it in paired_test(protocol, b, a).items()
    }
    assert paired_test(protocol, a, b) == mirrored


def test_a_metric_without_a_value_has_no_interval_and_no_test():
    ranked = result_of("annotation").units
    listed = {name: ranked[name] for name in ("wH", "wauto", "wC")}
    all_wrong = ranked | {"wC": 0 * ranked["wC"]}
    for units, undefined in ((listed, ["map", "map_nzr"]), (all_wrong, ["map_nzr"])):
        for found in (intervals("annotation", units), paired_test("annotation", ranked, units)):
            assert [key for key, value in found.items() if value is None] == undefined


@both_protocols
def test_results_on_different_truth_cannot_be_paired(protocol):
    other = make_benchmark(images=400, words=120, categories=80, seed=1)
    with pytest.raises(ValueError, match="same benchmark"):
        paired_test(protocol, result_of(protocol).units, result_of(protocol, other).units)
