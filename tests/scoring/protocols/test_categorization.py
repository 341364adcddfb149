from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom

import scoring
from scoring.protocols.categorization import SIGNIFICANCE, binomial_tail
from scoring.synthetic import make_benchmark, make_scores
from tests.support.matrices import five_best, labels, truth_of


def literal_metrics(benchmark, scores):
    categories = benchmark.categories
    words_of = [set(categories.words[categories.rows == row]) for row in range(len(categories.names))]

    def significant(word, best):
        share = np.mean([word in words for words in words_of])
        return binom.sf(sum(word in words_of[category] for category in best) - 1, 5, share) < 0.0649

    figures = {}
    for row, true_category, truth in zip(scores, benchmark.test_categories, truth_of(benchmark), strict=True):
        best = five_best(row)
        for rank in range(1, 6):
            figures.setdefault(f"accuracy_r{rank}", []).append(true_category in best[:rank])
        if true_words := set(np.flatnonzero(truth)):
            covered = true_words & set().union(*(words_of[category] for category in best))
            kept = [word for word in covered if significant(word, best)]
            figures.setdefault("coverage", []).append(len(covered) / len(true_words))
            figures.setdefault("coverage_thresholded", []).append(len(kept) / len(true_words))
    return {key: np.mean(values) for key, values in figures.items()}


@pytest.mark.parametrize("seed", range(3))
def test_metrics_follow_their_definitions_with_ties_and_gaps(seed):
    benchmark = make_benchmark(images=150, words=60, categories=90, seed=seed)
    scores = make_scores(benchmark, "categorization", seed=seed).round(1)
    scores[scores < 1.6] = -np.inf
    result = scoring.score(benchmark, scores, "categorization")
    assert result.metrics == pytest.approx(literal_metrics(benchmark, scores), abs=1e-12)
    assert 0 < result.metrics["coverage_thresholded"] < result.metrics["coverage"] < 1
    assert (result.short, result.per_word, result.retrieval) == (True, None, None)


def test_an_image_without_true_words_counts_for_accuracy_but_not_coverage():
    benchmark = make_benchmark(images=40, words=30, categories=20)
    benchmark = replace(benchmark, test=labels(truth_of(benchmark) & (np.arange(40) % 4 > 0)[:, None]))
    scores = make_scores(benchmark, "categorization")
    metrics = scoring.score(benchmark, scores, "categorization").metrics
    assert metrics == pytest.approx(literal_metrics(benchmark, scores))


def test_the_threshold_falls_between_words_of_seven_and_eight_in_600_categories():
    seven, eight = binomial_tail(np.array([7, 8]) / 600)[1]
    assert eight == pytest.approx(0.064912, abs=5e-7)
    assert seven < SIGNIFICANCE < eight
