import re

import numpy as np
import pytest

import scoring
from leaderboard.reports.comparison import detail_layout
from leaderboard.reports.comparison.detail import result_detail
from leaderboard.services.literature.sandbox import sandbox_benchmark
from scoring.synthetic import make_benchmark, make_scores
from tests.support.making import browser_of, make_board, make_result, npy


def test_the_detail_is_what_the_library_gives(user, sandbox):
    scores = make_scores(sandbox_benchmark(), seed=1)
    expected = scoring.score(sandbox_benchmark(), scores)
    detail = result_detail(make_result(user, sandbox, npy(scores)).evaluation)
    assert detail.intervals == expected.intervals
    assert [vars(point) for point in detail.retrieval] == expected.retrieval
    assert [tuple(vars(word).values()) for word in detail.words] == list(expected.per_word.itertuples())


def test_bands_split_the_words_by_training_frequency_and_add_up_to_the_result(user, sandbox):
    evaluation = make_result(user, sandbox).evaluation
    detail, benchmark = result_detail(evaluation), sandbox_benchmark()
    rare, middling, frequent = detail.bands
    assert rare.most < middling.fewest <= middling.most < frequent.fewest
    assert all(12 <= band.words <= 15 for band in detail.bands)
    counts = dict(zip(benchmark.words, np.bincount(benchmark.train.words), strict=True))
    recalls = [word.recall for word in detail.words if counts[word.word] <= rare.most]
    assert rare.metrics["recall"] == pytest.approx(np.mean(recalls))
    total = sum(band.metrics["map"] * band.words for band in detail.bands) / len(detail.words)
    assert total == pytest.approx(evaluation.exact_metrics["map"])


def test_without_training_labels_bands_count_test_images(user):
    board = make_board(hidden=False, benchmark=make_benchmark(images=60, words=12))
    detail = result_detail(make_result(user, board).evaluation)
    assert {band.counted_in for band in detail.bands} == {"test"}
    assert detail.bands[-1].most == max(word.true for word in detail.words)


def test_word_lists_have_no_retrieval_figures(user, sandbox):
    benchmark = sandbox_benchmark()
    lists = "".join(f"{image},sky,water,tree,fox,reef\n" for image in benchmark.test.names)
    detail = result_detail(make_result(user, sandbox, lists.encode()).evaluation)
    assert (detail.retrieval, detail.intervals["map"], detail.words[0].ap) == ([], None, None)


def test_categorization_has_intervals_alone(user):
    benchmark = make_benchmark(images=60, words=12, categories=10)
    board = make_board(hidden=False, benchmark=benchmark, protocol_key="categorization")
    evaluation = make_result(user, board).evaluation
    detail = result_detail(evaluation)
    low, high = detail.intervals["accuracy_r1"]
    assert low < evaluation.exact_metrics["accuracy_r1"] < high
    assert detail.words == detail.bands == []


def test_hidden_truth_has_no_detail(user, hidden):
    assert result_detail(make_result(user, hidden).evaluation) is None


def test_multilabel_has_the_librarys_intervals_and_words_in_percent(client, user):
    benchmark = make_benchmark(images=60, words=12)
    board, scores = (
        make_board(hidden=False, benchmark=benchmark, protocol_key="multilabel"),
        make_scores(benchmark),
    )
    result, expected = make_result(user, board, npy(scores)), scoring.score(benchmark, scores, "multilabel")
    detail = result_detail(result.evaluation)
    assert detail.intervals == expected.intervals
    assert [word.ap for word in detail.words] == list(expected.per_word.AP)
    page = browser_of(user).get(result.get_absolute_url()).text
    assert f"<td>{100 * detail.words[0].ap:.1f}</td></tr>" in page and "top-3 CF1" in page


def test_a_large_vocabulary_is_paged_in_the_chosen_order(user, sandbox, monkeypatch):
    monkeypatch.setattr(detail_layout, "WORDS_PER_PAGE", 25)
    address = make_result(user, sandbox).get_absolute_url()
    pages = [browser_of(user).get(f"{address}?sort=word&page={number}").text for number in (1, 2)]
    words = [re.findall(r'<th scope="row">([^<]+)</th>', page.partition('id="words"')[2]) for page in pages]
    assert len(words[0]) == 25 and words[0] + words[1] == sorted(sandbox_benchmark().words)
