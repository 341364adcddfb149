from decimal import Decimal
from itertools import combinations

import pytest
from django.contrib.auth.models import AnonymousUser

import scoring
from leaderboard.core.errors import Refusal
from leaderboard.models import Board, Entry
from leaderboard.reports.comparison.gaps import gaps_between
from leaderboard.reports.comparison.pairs import compare, compare_sides, find_sides
from leaderboard.services.entries import owners
from leaderboard.services.literature.sandbox import sandbox_benchmark
from leaderboard.services.truth.editions import import_truth
from scoring.synthetic import make_benchmark, make_scores
from scoring.uncertainty import paired_test
from tests.support.crowds import make_crowd
from tests.support.making import make_board, make_entry, make_result, make_user, npy
from tests.support.tables import report, rows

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
    listed = owners.publish(make_result(rival, sandbox, npy(files[1]), "Strong"), rival, {})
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
    listed, withdrawn = make_entry(user, hidden), owners.withdraw(make_entry(user, hidden), user)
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
    assert [bool(pair.no_test) for pair in comparison.pairs] == [False] * 3 + [True] * 7


def test_what_cannot_be_compared_is_refused(user, curator, sandbox):
    entry, private = make_entry(user, sandbox), make_result(user, sandbox)
    withdrawn = owners.withdraw(make_entry(user, sandbox), user)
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


@pytest.mark.parametrize("slug", ["corel5k", "coco2014"])
def test_every_difference_agrees_with_the_two_figures_as_shown(slug):
    for a, b in combinations(rows(slug), 2):
        for first, second, gap in zip(a.cells, b.cells, gaps_between(a, b, {}, exact=False), strict=True):
            if gap.difference is not None:
                shown = Decimal(first.text) - Decimal(second.text)
                assert Decimal(gap.text.replace("−", "-")) == shown
                assert ("is level" in gap.sentence) == (shown == 0)
                assert gap.difference == pytest.approx(float(shown) / first.metric.scale)


def test_a_difference_below_the_rounding_of_a_figure_puts_nobody_ahead():
    board = Board.objects.get(slug="psu")
    _, gaps = pair_of(VISITOR, report(board, "A", recall="0.31"), report(board, "B", recall="0.314"))
    assert gaps["recall"].sentence == "The difference in R is within the rounding of the shorter figure."


def test_a_sentence_names_its_metric_in_full():
    _, gaps = pair_of(VISITOR, *(reported(name, "psu-categories") for name in ("GMM-DCT", "2D-MHMM")))
    assert gaps["accuracy_r1"].sentence == "GMM-DCT is ahead in accuracy r=1."
    assert "coverage" in gaps["coverage"].sentence


def test_multilabel_results_are_tested_and_compared_by_word(user):
    board = make_board(hidden=False, protocol_key="multilabel")
    strong, weak = make_entry(user, board, "Strong", 3), make_entry(user, board, "Weak", 0)
    pair, gaps = pair_of(VISITOR, strong, weak)
    assert gaps["map"].sentence == "Strong is significantly better in mAP."
    assert gaps["map"].difference == pytest.approx(strong.main_figure - weak.main_figure)
    assert float(gaps["map"].text) == pytest.approx(100 * gaps["map"].difference, abs=0.1)
    assert [wins.measure for wins in pair.wins] == ["F1", "AP"]


def test_only_the_widest_leads_are_named_but_all_are_counted(user, sandbox):
    sides = find_sides(VISITOR, [make_entry(user, sandbox, skill=skill).pk for skill in (2, 0)])
    few, every = (compare_sides(sides, most).pairs[0].wins[1] for most in (3, 100))
    assert (few.a, few.a_wins) == (every.a[:3], len(every.a)) and few.a_wins > 3


def test_an_unlisted_result_is_compared_by_its_feedback_figures_alone(user, hidden):
    listed, private = make_entry(user, hidden), make_result(user, hidden)
    pair, gaps = pair_of(user, private, listed)
    assert (pair.a.row.part, pair.b.row.part) == ("feedback", "held-back")
    assert pair.a.row.metrics["map"] == round(private.evaluation.exact_metrics["map"], 3)
    assert "different parts" in pair.no_test and gaps["map"].significant is None
