"""The feedback and held-back parts of a hidden benchmark."""

from dataclasses import replace

import numpy as np
import pytest

import scoring
from scoring.benchmarks.model import Labels
from scoring.notices import CHANCE
from scoring.protocols import PROTOCOLS
from scoring.synthetic import make_benchmark, make_scores
from tests.support.matrices import as_pairs, labels, score_as_read, truth_of

FEEDBACK = np.random.default_rng(0).random(300) < 0.3
BENCHMARK = replace(make_benchmark(images=300, words=60, categories=40), hidden=True, feedback=FEEDBACK)
every_protocol = pytest.mark.parametrize("protocol", PROTOCOLS)


def with_held_back(truth, ignored, categories):
    """The benchmark with other labels for its held-back images."""

    def mixed(matrix, feedback):
        return Labels(BENCHMARK.test.names, *np.nonzero(np.where(FEEDBACK[:, None], feedback, matrix)))

    return replace(
        BENCHMARK,
        test=mixed(truth, truth_of(BENCHMARK)),
        ignored=mixed(ignored, np.zeros_like(ignored)),
        test_categories=np.where(FEEDBACK, BENCHMARK.test_categories, categories),
    )


@every_protocol
@pytest.mark.parametrize("form", [np.asarray, as_pairs])
@pytest.mark.parametrize(("part", "images"), [("feedback", FEEDBACK), ("held-back", ~FEEDBACK)])
def test_a_part_is_scored_as_a_benchmark_of_its_own(protocol, form, part, images):
    ignored = np.random.default_rng(1).random((300, 60)) < 0.1
    own = replace(
        BENCHMARK,
        test=labels(truth_of(BENCHMARK)[images]),
        ignored=labels(ignored[images]),
        test_categories=BENCHMARK.test_categories[images],
    )
    scores = make_scores(BENCHMARK, protocol)
    result = score_as_read(BENCHMARK, form(scores), protocol, part=part, ignored=ignored)
    expected = scoring.score(own, scores[images], protocol)
    assert (result.metrics, result.intervals) == (expected.metrics, expected.intervals)


@every_protocol
@pytest.mark.parametrize("skill", [0, 0.1, 1])
def test_nothing_in_a_feedback_result_depends_on_a_held_back_label(protocol, skill):
    scores, random = make_scores(BENCHMARK, protocol, skill=skill).round(1), np.random.default_rng(0)

    def everything(density):
        truth, ignored = random.random((2, 300, 60)) < density
        benchmark = with_held_back(truth, ignored, random.integers(40, size=300))
        result = scoring.score(benchmark, scores, protocol, part="feedback")
        units = {name: values.tolist() for name, values in result.units.items()}
        return result.metrics, result.notices, result.at_chance, result.retrieval, result.assigned, units

    assert everything(0) == everything(0.05) == everything(0.6)


@every_protocol
def test_what_is_said_of_the_file_does_not_tell_which_images_are_in_a_part(protocol):
    scores = 1 / (1 + np.exp(-make_scores(BENCHMARK, protocol)))
    scores[np.flatnonzero(~FEEDBACK)[0]] = [7, *[-np.inf] * (scores.shape[1] - 1)]
    results = [
        scoring.score(BENCHMARK, scores, protocol, part=it) for it in ("whole", "feedback", "held-back")
    ]
    said = [(it.file_notices, it.short, it.threshold, it.assigned) for it in results]
    assert said[0] == said[1] == said[2]
    assert results[1].short or results[1].threshold == 0


def test_the_notice_about_chance_is_kept_apart_from_those_about_the_file():
    result = scoring.score(BENCHMARK, -make_scores(BENCHMARK), part="held-back")
    assert result.at_chance
    assert result.notices == [*result.file_notices, CHANCE]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("protocol", ["annotation", "multilabel"])
def test_a_part_without_labels_has_no_figures_and_raises_nothing(protocol):
    nothing = np.zeros((300, 60), bool)
    benchmark = with_held_back(nothing, nothing, 0)
    result = scoring.score(benchmark, make_scores(BENCHMARK), protocol, part="held-back")
    assert {*result.metrics.values(), *result.intervals.values()} == {None}


@pytest.mark.parametrize(
    ("feedback", "part", "cause"),
    [
        (None, "feedback", "no test-parts.csv"),
        (FEEDBACK, "private", "no part"),
        (FEEDBACK & False, "feedback", "no images"),
    ],
)
def test_a_part_that_does_not_exist_is_refused(feedback, part, cause):
    with pytest.raises(scoring.BenchmarkError, match=cause):
        scoring.score(replace(BENCHMARK, feedback=feedback), make_scores(BENCHMARK), part=part)
