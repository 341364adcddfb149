"""What the site relies on every protocol to declare."""

from dataclasses import replace

import pytest

import scoring
from scoring.protocols import ANNOTATION, CATEGORIZATION, MULTILABEL, PROTOCOLS, likely_protocol, protocol_for
from scoring.synthetic import make_benchmark, make_scores

BENCHMARK = make_benchmark(images=90, words=20, categories=12)
every_protocol = pytest.mark.parametrize("protocol", PROTOCOLS.values(), ids=PROTOCOLS)


@every_protocol
def test_declared_relations_hold_of_real_figures(protocol):
    figures = scoring.score(BENCHMARK, make_scores(BENCHMARK, protocol.key), protocol.key).metrics
    assert list(figures) == [metric.key for metric in protocol.metrics]
    assert protocol.metric(protocol.main_metric).leading
    assert set(protocol.precision_recall or ()) <= set(figures)
    for series in protocol.rising:
        assert [figures[key] for key in series] == sorted(figures[key] for key in series)
    for metric in protocol.metrics:
        if metric.derive:
            assert metric.derive(figures) == pytest.approx(figures[metric.key])
            assert metric.derive({metric.derived_from[0]: 0.5}) is None


@every_protocol
def test_each_metric_has_a_name_that_stands_alone(protocol):
    names = [metric.name for metric in protocol.metrics]
    assert len(set(names)) == len(names)
    assert not {"r=1", "no th"} & set(names)


@every_protocol
def test_a_catalog_is_made_once_and_says_how_long_a_list_may_be(protocol):
    assert protocol.catalog(BENCHMARK) is protocol.catalog(BENCHMARK)
    assert protocol.catalog(BENCHMARK).longest_list == (None if protocol is MULTILABEL else 5)


def test_wide_tables_lead_with_map_cf1_and_of1():
    assert [metric.name for metric in MULTILABEL.metrics if metric.leading] == ["mAP", "CF1", "OF1"]


def test_a_share_and_its_percentage_have_the_same_digits():
    percent, share = MULTILABEL.metric("map"), ANNOTATION.metric("map")
    assert (percent.format(0.81597), share.format(0.81597)) == ("81.6", "0.816")
    for halfway in (step / 2000 for step in range(1, 2000, 2)):
        assert len({int(metric.format(halfway).replace(".", "")) for metric in (percent, share)}) == 1


def test_a_benchmark_s_own_protocol_is_the_default():
    own = replace(BENCHMARK, protocol="multilabel")
    assert [protocol_for(BENCHMARK), protocol_for(own), protocol_for(own, "annotation")] == [
        ANNOTATION,
        MULTILABEL,
        ANNOTATION,
    ]


def test_a_new_board_s_protocol_follows_from_its_benchmark():
    plain = replace(BENCHMARK, categories=None, test_categories=None)
    benchmarks = BENCHMARK, plain, replace(plain, protocol="multilabel")
    assert list(map(likely_protocol, benchmarks)) == [CATEGORIZATION, ANNOTATION, MULTILABEL]


@pytest.mark.parametrize("lacking", ["categories", "test_categories"])
def test_categorization_names_the_file_that_a_benchmark_lacks(lacking):
    benchmark = replace(BENCHMARK, **{lacking: None})
    with pytest.raises(scoring.BenchmarkError, match=f"no {lacking.replace('_', '-')}.csv"):
        scoring.score(benchmark, make_scores(BENCHMARK, "categorization"), "categorization")
