from dataclasses import replace

import numpy as np
import pytest

import scoring
from scoring.metrics.chance import within_chance
from scoring.notices import CHANCE
from scoring.predictions import Predictions
from scoring.protocols import ANNOTATION, PROTOCOLS
from scoring.synthetic import make_benchmark, make_scores
from tests.support.matrices import benchmark_of, labels, truth_of
from tests.support.needs import ROOT, SHARED, needs_shared

BENCHMARK = make_benchmark(images=500, words=260, train_images=4500)


def about(result, topic):
    return [notice for notice in result.notices if topic in notice]


def chance_levels(scores):
    """From the training labels and the file alone."""
    public = replace(BENCHMARK, test=replace(labels(np.zeros((500, 1))), names=BENCHMARK.test.names))
    assignment = ANNOTATION.assign(Predictions(ANNOTATION.catalog(BENCHMARK), scores), None)
    return ANNOTATION.chance_levels(public, assignment)


def test_good_scores_draw_no_remark():
    result = scoring.score(BENCHMARK, make_scores(BENCHMARK))
    assert not result.short
    assert about(result, "Fewer") + about(result, "fifth") + about(result, "chance") == []


def test_images_with_fewer_than_five_words_are_counted_and_mark_the_result():
    scores = make_scores(BENCHMARK)
    scores[[6, 9], 4:] = scores[2, 5:] = -np.inf
    result = scoring.score(BENCHMARK, scores)
    assert result.short
    assert "2 of 500 images (the first is “image7”)" in about(result, "Fewer than five words")[0]
    assert about(result, "fifth") == []


def test_a_vocabulary_of_under_five_words_does_not_make_a_result_short():
    assert not scoring.score(benchmark_of(np.eye(4)[:, :3]), np.arange(12.0).reshape(4, 3)).short


def test_only_ties_across_the_cut_are_reported():
    scores = make_scores(BENCHMARK)
    scores[0, :5] = scores[1, :6] = 99
    assert "1 of 500 images (“image2”)" in about(scoring.score(BENCHMARK, scores), "fifth place")[0]


@pytest.mark.parametrize("protocol", ["annotation", "categorization"])
@pytest.mark.parametrize("train_images", [0, 3000])
def test_noise_is_called_chance_and_a_little_skill_is_not(protocol, train_images):
    benchmark = make_benchmark(images=1000, words=100, categories=200, train_images=train_images)
    for seed in range(5):
        for skill, expected in ((-1, True), (0, True), (0.3, False)):
            scores = make_scores(benchmark, protocol, skill=skill, seed=seed)
            assert (CHANCE in scoring.score(benchmark, scores, protocol).notices) == expected


def test_a_good_result_on_a_handful_of_images_is_not_called_chance():
    benchmark = scoring.load_benchmark(ROOT / "examples/tiny")
    assert CHANCE not in scoring.score(benchmark, ROOT / "examples/tiny-scores.csv").notices


@needs_shared
@pytest.mark.parametrize("name", ["corel5k-eccv2002", "corel5k-inria", "iaprtc12", "espgame"])
def test_shuffled_and_negated_scores_are_called_chance_on_real_benchmarks(name):
    benchmark = scoring.load_benchmark(SHARED / "benchmarks" / name)
    frequency = np.bincount(benchmark.train.words, minlength=len(benchmark.words))
    weak = make_scores(benchmark, skill=0.3) + np.log(frequency + 1)
    assert CHANCE not in scoring.score(benchmark, weak).notices
    for scores in (weak, make_scores(benchmark, skill=2)):
        assert CHANCE in scoring.score(benchmark, -scores).notices
        assert CHANCE in scoring.score(benchmark, np.random.default_rng(0).permutation(scores)).notices


def test_notices_follow_from_public_facts_whatever_the_hidden_labels():
    """Truths of very different chance levels, against a verdict from rounded figures and no truth."""
    scores = make_scores(BENCHMARK, skill=0.1).round(1)
    scores[3, 2:] = -np.inf
    truth, random = truth_of(BENCHMARK), np.random.default_rng(0)
    verdicts, other_notices = set(), set()
    for density in (0, 0.001, 0.005, 0.02, 0.3):
        for words in (5, 100, 260):
            hidden = (random.permutation(truth) | (random.random(truth.shape) < density)) & (
                np.arange(260) < words
            )
            test = replace(labels(hidden), names=BENCHMARK.test.names)
            result = scoring.score(replace(BENCHMARK, test=test, hidden=True), scores)
            published = {key: value and round(value, 3) for key, value in result.metrics.items()}
            verdict = within_chance(published, chance_levels(scores))
            assert (CHANCE in result.notices) == verdict
            verdicts.add(verdict)
            other_notices.add(tuple(notice for notice in result.notices if notice != CHANCE))
    assert verdicts == {True, False}
    assert len(other_notices) == 1


@pytest.mark.parametrize("key", ["recall", "map"])
def test_digits_beyond_the_published_three_never_change_the_verdict(key):
    levels = chance_levels(make_scores(BENCHMARK))

    def verdicts(offset):
        figures = ({"recall": 0, "map": 0, key: step / 1000 + offset} for step in range(1, 80))
        return [within_chance(metrics, levels) for metrics in figures]

    assert verdicts(-0.000499) == verdicts(0.000499)
    assert set(verdicts(0)) == {True, False}


@pytest.mark.parametrize("hidden", [False, True])
def test_multilabel_noise_is_called_chance_and_a_little_skill_is_not(hidden):
    benchmark = replace(make_benchmark(images=3000, words=30), hidden=hidden, protocol="multilabel")
    for skill, expected in ((-1, True), (0, True), (0.3, False)):
        assert scoring.score(benchmark, make_scores(benchmark, skill=skill)).at_chance == expected


ANIMALS = ["person", "zebra", "cat", "horse", "ant", "bear", "yak", "dog", "emu", "mole", "fox", "goat"]
ZOO = make_benchmark(images=3000, words=ANIMALS)


def order_notices(scores, benchmark=ZOO, protocol="multilabel", nameless=True):
    predictions = Predictions(PROTOCOLS[protocol].catalog(benchmark), scores, nameless_columns=nameless)
    result = scoring.score(benchmark, predictions, protocol)
    assert not any("columns seem" in notice for notice in result.file_notices)
    return about(result, "columns seem")


@pytest.mark.parametrize("protocol", ["annotation", "multilabel"])
def test_alphabetical_columns_are_recognised_whatever_the_scale_of_the_scores(protocol):
    scores = make_scores(ZOO, skill=1.5)[:, np.argsort(ANIMALS)]
    for scaled in (scores, 0.2 + scores / 100):
        [notice] = order_notices(scaled, protocol=protocol)
        assert "in alphabetical order" in notice
        assert "the column for “person” fits “ant”" in notice


def test_two_swapped_columns_are_named():
    [notice] = order_notices(make_scores(ZOO, skill=1.5)[:, [0, 1, 2, 7, 4, 5, 6, 3, 8, 9, 10, 11]])
    assert "another order" in notice
    assert "the column for “horse” fits “dog”; the column for “dog” fits “horse”." in notice


def test_the_order_of_columns_is_questioned_only_on_clear_public_evidence():
    good = make_scores(ZOO, skill=1.5)
    alphabetical = good[:, np.argsort(ANIMALS)]
    assert order_notices(alphabetical, replace(ZOO, hidden=True)) == []
    assert order_notices(alphabetical, nameless=False) == []
    for scores in (good, -good, good[::-1], make_scores(ZOO, skill=0.1), np.ones_like(good)):
        assert order_notices(scores) == []


@needs_shared
def test_coco_s_alphabetical_columns_are_recognised():
    coco = scoring.load_benchmark(SHARED / "benchmarks/coco2014")
    scores = make_scores(coco, skill=1.5)
    assert order_notices(scores, coco) == []
    [notice] = order_notices(scores[:, np.argsort(coco.words)], coco)
    assert "alphabetical order" in notice
    assert "the column for “person” fits “airplane”" in notice
