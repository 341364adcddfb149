import pytest
from django.contrib.auth.models import AnonymousUser

import scoring
from leaderboard.core.errors import Refusal
from leaderboard.models import Entry
from leaderboard.reports.comparison import compare
from leaderboard.services import entries
from leaderboard.services.literature.seed import sandbox_benchmark
from leaderboard.services.truth import import_truth
from scoring.synthetic import make_benchmark, make_scores
from scoring.uncertainty import paired_test
from tests.support.crowds import make_crowd
from tests.support.making import make_board, make_entry, make_result, make_user, npy

VISITOR = AnonymousUser()


def pair_of(viewer, *results):
    [pair] = compare(viewer, [str(result.pk) for result in results]).pairs
    return pair, {gap.metric: gap for gap in pair.gaps}


def reported(method, board="corel5k"):
    return Entry.objects.get(board__slug=board, method=method)


def test_a_private_result_is_tested_against_a_listed_one_as_the_library_does(user, sandbox):
    files = [make_scores(sandbox_benchmark(), skill=skill, seed=1) for skill in (0.4, 1.2)]
    weak, strong = (scoring.score(sandbox_benchmark(), scores) for scores in files)
    rival = make_user()
    listed = entries.publish(make_result(rival, sandbox, npy(files[1]), "Strong"), rival, {})
    pair, gaps = pair_of(user, make_result(user, sandbox, npy(files[0]), "Weak"), listed)
    for key, test in paired_test("annotation", weak.units, strong.units).items():
        assert (gaps[key].difference, gaps[key].p_value) == (pytest.approx(test.difference), test.p_value)
    assert gaps["map"].sentence == "Strong is significantly better in MAP (All)."
    assert gaps["map"].text.startswith("−0.")
    assert (pair.a.listed, pair.b.listed, pair.no_test) == (False, True, "")
    lead = strong.per_word.AP - weak.per_word.AP
    by_ap = pair.wins[1]
    assert [gap.word for gap in by_ap.b] == list(lead[lead > 0].sort_values(ascending=False).index)
    assert len(by_ap.a) + len(by_ap.b) + by_ap.level == 40


def test_a_slight_change_is_within_noise(user, sandbox):
    scores = make_scores(sandbox_benchmark(), seed=1)
    nudged = scores + 0.01 * make_scores(sandbox_benchmark(), skill=0, seed=2)
    _, gaps = pair_of(user, *(make_result(user, sandbox, npy(it)) for it in (scores, nudged)))
    assert gaps["f1"].sentence == "The difference in F1 is within noise."


def test_reported_rows_differ_by_their_printed_digits_and_have_no_test():
    pair, gaps = pair_of(VISITOR, reported("SML"), reported("CRM"))
    assert (gaps["precision"].difference, gaps["precision"].text, gaps["nzr"].text) == (0.07, "+0.07", "+30")
    assert gaps["precision"].sentence == "SML is ahead in P."
    assert gaps["map"].sentence == "There is no MAP (All) for CRM."
    assert "SML and CRM are reported" in pair.no_test
    _, gaps = pair_of(VISITOR, reported("TagProp SD"), reported("GS"))
    assert (gaps["recall"].text, gaps["recall"].sentence) == ("0.00", "R is level, to the digits given.")


def test_hidden_truth_gives_rounded_differences_and_a_bare_verdict_between_listed_entries(user, hidden):
    a, b = make_entry(user, hidden, skill=2), make_entry(user, hidden, skill=0)
    pair, gaps = pair_of(user, a, b)
    assert gaps["map"].significant is True
    assert gaps["map"].difference == round(a.figures["map"] - b.figures["map"], 3)
    assert [gap.p_value for gap in pair.gaps] == [None] * 6
    assert pair.wins == []


def test_hidden_truth_tests_nothing_that_is_not_listed_even_for_a_curator(user, curator, hidden):
    listed, withdrawn = make_entry(user, hidden), entries.withdraw(make_entry(user, hidden), user)
    for viewer, result in ((user, make_result(user, hidden)), (user, withdrawn), (curator, withdrawn)):
        pair, _ = pair_of(viewer, result, listed)
        assert [gap.significant for gap in pair.gaps] == [None] * 6
        assert "Only listed entries" in pair.no_test


def test_different_editions_are_not_tested(user):
    board = make_board(hidden=False)
    first = make_entry(user, board)
    other = make_benchmark(images=59, words=12, train_images=100, seed=3)
    import_truth(board, "second", other, hidden=False, why="Test")
    pair, gaps = pair_of(user, first, make_result(user, board, npy(make_scores(other))))
    assert "different editions, default and second" in pair.no_test
    assert gaps["f1"].difference and gaps["f1"].significant is None and not pair.wins


def test_five_results_make_ten_pairs(sandbox):
    ids = [str(entry.pk) for entry in make_crowd(sandbox, 5)][::-1]
    comparison = compare(VISITOR, ids)
    assert [contender.id for contender in comparison.contenders] == ids
    assert sorted(bool(pair.no_test) for pair in comparison.pairs) == [False] * 3 + [True] * 7


def test_what_cannot_be_compared_is_refused(user, curator, sandbox):
    entry, private = make_entry(user, sandbox), make_result(user, sandbox)
    withdrawn = entries.withdraw(make_entry(user, sandbox), user)
    cases = [
        (user, [entry.pk, entry.pk], 422),
        (user, range(1, 7), 422),
        (user, [entry.pk, "²"], 422),
        (user, [entry.pk, "9" * 30], 422),
        (user, [entry.pk, reported("SML").pk], 422),
        (user, [entry.pk, make_result(user, sandbox, b"nonsense").pk], 409),
        (VISITOR, [entry.pk, private.pk], 404),
        (curator, [entry.pk, private.pk], 404),
        (make_user(), [entry.pk, withdrawn.pk], 404),
    ]
    for viewer, ids, status in cases:
        with pytest.raises(Refusal) as refusal:
            compare(viewer, list(map(str, ids)))
        assert refusal.value.status == status, ids
