"""Truth and scores straight from memory."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import scoring
from scoring.synthetic import make_benchmark, make_scores
from tests.support.matrices import five_best, truth_of
from tests.support.needs import library

BENCHMARK = make_benchmark(images=70, words=12)
TRUTH, SCORES = truth_of(BENCHMARK), make_scores(BENCHMARK)
IGNORED = np.random.default_rng(0).random(TRUTH.shape) < 0.1
word_protocols = pytest.mark.parametrize("protocol", ["annotation", "multilabel"])


def frame(matrix):
    return pd.DataFrame(matrix, index=list(BENCHMARK.test.names), columns=list(BENCHMARK.words))


def shuffled(table, seed):
    return table.sample(frac=1, random_state=seed).sample(frac=1, random_state=seed, axis="columns")


FORMS = {
    "bool": lambda matrix: matrix,
    "float": lambda matrix: np.asfortranarray(matrix, float),
    "lists": lambda matrix: matrix.astype(int).tolist(),
    "csr array": sparse.csr_array,
    "csc matrix": lambda matrix: sparse.csc_matrix(matrix.astype(int)),
    "named frame": frame,
    "nameless frame": pd.DataFrame,
    "nullable frame": lambda matrix: frame(matrix).astype("Int8"),
}


@word_protocols
@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_truth_and_ignored_pairs_in_any_form_score_as_the_benchmark(protocol, form):
    for ignored in (None, form(IGNORED)):
        expected = scoring.score(BENCHMARK, SCORES, protocol, ignored=None if ignored is None else IGNORED)
        assert scoring.score(form(TRUTH), SCORES, protocol, ignored=ignored).metrics == expected.metrics


@word_protocols
def test_frames_are_matched_by_name(protocol):
    result = scoring.score(
        frame(TRUTH), shuffled(frame(SCORES), 1), protocol, ignored=shuffled(frame(IGNORED), 2)
    )
    assert result.per_word.equals(scoring.score(BENCHMARK, SCORES, protocol, ignored=IGNORED).per_word)


def test_a_validation_split_keeps_its_row_numbers_as_names():
    truth, scores = (
        pd.DataFrame(it, columns=list(BENCHMARK.words)).sample(50, random_state=1) for it in (TRUTH, SCORES)
    )
    expected = scoring.score(truth.to_numpy(), scores.to_numpy()).metrics
    for source in (scores, scores.sort_index(), scores.to_numpy(), scores.reset_index(drop=True)):
        assert scoring.score(truth, source).metrics == expected


@pytest.mark.parametrize("axis", ["index", "columns"])
def test_default_numbers_beside_shuffled_truth_have_two_readings_and_are_refused(axis):
    truth = pd.DataFrame(TRUTH).sample(frac=1, random_state=1, axis=axis)
    scores, ignored = pd.DataFrame(SCORES), pd.DataFrame(IGNORED)
    cure = "by number or by position.*reindex_like"
    with pytest.raises(scoring.BenchmarkError, match=cure):
        scoring.score(truth, scores)
    with pytest.raises(scoring.BenchmarkError, match=cure):
        scoring.score(truth, scores.reindex_like(truth), ignored=ignored)
    result = scoring.score(truth, scores.reindex_like(truth), ignored=ignored.reindex_like(truth))
    assert result.metrics == pytest.approx(scoring.score(TRUTH, SCORES, ignored=IGNORED).metrics)


def test_a_benchmark_in_second_place_is_refused():
    with pytest.raises(scoring.BenchmarkError, match="benchmark comes first"):
        scoring.score(TRUTH, BENCHMARK)


def test_assigned_words_are_not_ordered_by_scores_that_were_overwritten():
    scores = SCORES.copy()
    result = scoring.score(TRUTH, scores, "multilabel")
    scores *= -1
    with pytest.raises(ValueError, match="changed after it was scored"):
        _ = result.assigned


def test_a_benchmark_prints_as_one_line_without_its_labels():
    assert repr(BENCHMARK) == "<Benchmark of 70 test images and 12 words>"


def test_nameless_truth_takes_the_names_of_the_scores():
    assert scoring.score(TRUTH, frame(SCORES)).per_word.equals(scoring.score(BENCHMARK, SCORES).per_word)


def test_a_sparse_matrix_of_predicted_words_scores_as_a_dense_one():
    predicted = SCORES > 0
    expected = scoring.score(TRUTH, SCORES, "multilabel").metrics
    for source in (predicted, sparse.csr_array(predicted)):
        metrics = scoring.score(sparse.csr_array(TRUTH), source, "multilabel").metrics
        assert (metrics["cf1"], metrics["of1"], metrics["map"]) == (expected["cf1"], expected["of1"], None)


def test_one_hot_truth_gives_accuracy_but_no_coverage():
    benchmark = make_benchmark(images=70, words=12, categories=9)
    scores = make_scores(benchmark, "categorization")
    result = scoring.score(np.eye(9)[benchmark.test_categories], scores, "categorization")
    expected = scoring.score(benchmark, scores, "categorization").metrics
    assert result.metrics == expected | {"coverage": None, "coverage_thresholded": None}
    assert result.intervals["coverage"] is None


def test_an_ignored_pair_may_hold_anything():
    marked = np.where(IGNORED, -1, TRUTH)
    expected = scoring.score(TRUTH, SCORES, "multilabel", ignored=IGNORED).metrics
    assert scoring.score(marked, SCORES, "multilabel", ignored=marked == -1).metrics == expected


@pytest.mark.parametrize(
    ("truth", "options", "cause"),
    [
        (SCORES, {}, "truth comes first"),
        (np.where(IGNORED, -1, TRUTH), {}, "has -1 at .* go in `ignored`"),
        (np.where(IGNORED, np.nan, TRUTH), {}, "has nan at"),
        (np.ma.array(TRUTH, mask=IGNORED), {}, "masked cells"),
        (TRUTH.argmax(axis=1), {}, r"shape \(70,\).*one-hot"),
        ("corel5k-inria", {}, "call scoring.load_benchmark first"),
        ([[1, 0], [1]], {}, "different lengths"),
        (frame(TRUTH).reset_index(), {}, "has text"),
        (frame(TRUTH).rename(index={"image2": "image1"}), {}, "more than once"),
        (TRUTH & False, {}, "nothing to evaluate"),
        (TRUTH[:0], {}, "nothing to evaluate"),
        (TRUTH, {"ignored": TRUTH}, "nothing to evaluate"),
        (TRUTH, {"ignored": IGNORED.T}, "shape of the truth: 70 × 12"),
        (frame(TRUTH), {"ignored": frame(IGNORED).add_prefix("x")}, "other row or column names"),
        (TRUTH, {"protocol": "categorization"}, "exactly one 1 in each row"),
    ],
)
def test_truth_that_cannot_be_used_is_refused_with_the_cause(truth, options, cause):
    with pytest.raises(scoring.BenchmarkError, match=cause):
        scoring.score(truth, SCORES, **options)


@word_protocols
@pytest.mark.parametrize("dtype", ["float64", "float32", "float16", "bfloat16"])
def test_tensors_score_as_their_exact_values(protocol, dtype):
    torch = library("torch")
    scores = torch.tensor(SCORES, dtype=getattr(torch, dtype), requires_grad=True) * 1
    expected = scoring.score(TRUTH, np.array(scores.tolist()), protocol, ignored=IGNORED).metrics
    for truth in (
        torch.tensor(TRUTH),
        torch.tensor(TRUTH, dtype=scores.dtype),
        torch.tensor(TRUTH).to_sparse(),
    ):
        assert scoring.score(truth, scores, protocol, ignored=torch.tensor(IGNORED)).metrics == expected
    assert scoring.score(BENCHMARK, scores.T, protocol, ignored=IGNORED).metrics == expected
    scores.sum().backward()


def test_a_result_gives_each_image_s_assigned_words_best_first():
    words = np.array(BENCHMARK.words)
    five = scoring.score(BENCHMARK, SCORES.round()).assigned
    assert five == {
        name: list(words[five_best(row)]) for name, row in frame(SCORES.round()).T.to_dict("list").items()
    }
    above = scoring.score(BENCHMARK, SCORES, "multilabel", threshold=2.5).assigned
    assert above == {
        name: list(row[row >= 2.5].sort_values(ascending=False).index)
        for name, row in frame(SCORES).iterrows()
    }
    assert [] in above.values()
