from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from leaderboard.core.errors import Refusal
from leaderboard.core.truth_store import load_truth
from leaderboard.models import Board
from leaderboard.services.truth import editions
from leaderboard.services.truth.editions import import_truth
from scoring.benchmarks.model import Benchmark, Labels
from scoring.synthetic import make_benchmark
from tests.support.background import run_tasks
from tests.support.challenges import close
from tests.support.curating import fresh
from tests.support.making import make_board, make_entry, make_result, work_off

FIRST = make_benchmark(images=100, words=12, seed=1)
CORRECTED = make_benchmark(images=100, words=12, seed=2)
OTHER_IDS = tuple(f"x{n}" for n in range(100))


@pytest.fixture
def board():
    """No truth yet, and no reported rows."""
    return Board.objects.create(slug="new", title="New", dataset=Board.objects.first().dataset)


def feedback_ids(board, benchmark, hidden=True, name="default", **options):
    """Import it, and return the images that give feedback."""
    edition = import_truth(board, name, benchmark, hidden=hidden, why="Test", **options)
    work_off()
    return feedback_in(edition)


def feedback_in(edition):
    stored = load_truth(edition.latest)
    return set() if stored.feedback is None else set(np.array(stored.test.names)[stored.feedback])


def parts_of(*boards):
    return [feedback_in(edition) for board in boards for edition in board.editions.all()]


def confirm(admin, board, action, **fields):
    """Act on the board's default edition, and return the page that says how it went."""
    waiting = admin.post(f"truth/{board.slug}/default/{action}/", confirmed="", why="Test", **fields)
    run_tasks()
    work_off()
    return admin.browser.get(waiting.wsgi_request.path, follow=True).text


def tomorrow():
    return timezone.now() + timedelta(days=1)


def test_the_share_is_30_percent_at_random_or_none_beside_reported_rows(board):
    drawn = feedback_ids(board, FIRST)
    assert len(drawn) == 30
    assert feedback_ids(Board.objects.get(slug="corel30k"), FIRST) == set()
    assert feedback_ids(Board.objects.get(slug="psu"), FIRST, feedback=0.3) not in (drawn, set())


def test_images_keep_their_part_through_corrections(board):
    drawn = feedback_ids(board, FIRST)
    resorted = replace(CORRECTED, test=replace(CORRECTED.test, names=CORRECTED.test.names[::-1]))
    assert feedback_ids(board, resorted) == feedback_ids(board, CORRECTED, feedback=0.3) == drawn
    more = replace(FIRST, test=replace(FIRST.test, names=(*FIRST.test.names, *map(str, range(50)))))
    extended = feedback_ids(board, more)
    assert (extended & set(FIRST.test.names), len(extended)) == (drawn, 45)


def test_images_keep_their_part_when_their_ids_are_spelt_otherwise(board):
    drawn = feedback_ids(board, FIRST)
    paths = replace(FIRST.test, names=tuple(f"images/{name}.jpg" for name in FIRST.test.names))
    assert feedback_ids(board, replace(FIRST, test=paths)) == {f"images/{name}.jpg" for name in drawn}


def test_the_parts_survive_a_wrong_file_and_a_time_in_public(board):
    drawn = feedback_ids(board, FIRST)
    feedback_ids(board, replace(FIRST, test=replace(FIRST.test, names=OTHER_IDS)))
    assert feedback_ids(board, CORRECTED) == drawn
    assert feedback_ids(board, CORRECTED, hidden=False) == set()
    assert feedback_ids(board, FIRST) == drawn


def test_another_edition_of_the_same_images_gives_no_feedback_on_what_the_first_holds_back(board):
    drawn = feedback_ids(board, FIRST)
    assert feedback_ids(board, CORRECTED, name="second") == drawn
    assert feedback_ids(board, CORRECTED, name="third", feedback=0.3) == drawn


@pytest.mark.parametrize("name", ["second", "third"])
def test_no_upload_puts_an_image_in_another_part_than_another_edition_has_it_in(board, name):
    drawn = feedback_ids(board, FIRST)
    feedback_ids(board, CORRECTED, name="second")
    for share in (0, 0.1, 0.5):
        with pytest.raises(Refusal, match="in the same part"):
            feedback_ids(board, CORRECTED, name=name, feedback=share)
    with pytest.raises(Refusal, match="in the same part"):
        feedback_ids(board, replace(CORRECTED, feedback=np.arange(100) < 30), name=name)
    more = replace(FIRST, test=replace(FIRST.test, names=(*FIRST.test.names, *map(str, range(50)))))
    extended = feedback_ids(board, more, name=name, feedback=0.5)
    assert (extended & set(FIRST.test.names), len(extended)) == (drawn, 75)


def test_two_previews_do_not_divide_the_same_images_differently(board):
    waiting = editions.prepare(board, "second", CORRECTED, hidden=True)
    feedback_ids(board, FIRST)
    with pytest.raises(Refusal, match="changed meanwhile"):
        editions.apply(board, waiting, None, "Test")


def test_a_new_share_reaches_every_edition_of_the_same_images_or_none(board, admin, user):
    twin = Board.objects.create(slug="twin", title="Twin", dataset=board.dataset)
    others = replace(FIRST, test=replace(FIRST.test, names=OTHER_IDS))
    feedback_ids(board, FIRST, feedback=0)
    feedback_ids(twin, CORRECTED)
    apart = feedback_ids(board, others, name="apart")

    def set_share(percent):
        confirm(admin, board, "share", feedback=percent)
        return parts_of(board, twin)

    assert "Twin, edition default" in admin.get("truth/new/default/share/").text
    for percent in (20, 0, 50):
        first, second, third = set_share(percent)
        assert (len(first), second, third) == (percent, apart, first)
    make_result(user, twin)
    assert set_share(10) == [first, apart, first]


def test_a_new_edition_gives_no_feedback_on_the_images_of_one_that_gives_none(board):
    feedback_ids(board, FIRST, feedback=0)
    assert feedback_ids(board, CORRECTED, name="second") == set()
    others = replace(FIRST, test=replace(FIRST.test, names=OTHER_IDS))
    assert len(feedback_ids(board, others, name="third")) == 30


def test_a_share_of_0_is_kept_until_a_curator_sets_one(board, user):
    assert feedback_ids(board, FIRST, feedback=0) == feedback_ids(board, CORRECTED) == set()
    private = make_result(user, board)
    assert private.evaluation is None
    assert len(feedback_ids(board, CORRECTED, feedback=0.25)) == 25
    assert (fresh(private).evaluation.part, fresh(private).listed_evaluation.part) == (
        "feedback",
        "held-back",
    )


def test_a_feedback_part_that_has_been_used_can_only_grow(board, user):
    usual, drawn = feedback_ids(board, FIRST), feedback_ids(board, FIRST, feedback=0.2)
    assert usual > drawn
    smaller = editions.prepare(board, "default", FIRST, hidden=True, feedback=0.1)
    # Whoever has learned those labels may delete their account, and come back with another.
    make_result(user, board).delete()
    with pytest.raises(Refusal, match="hold back 10 of the images that have given feedback"):
        editions.apply(board, smaller, None, "Test")
    with pytest.raises(Refusal, match="hold back 20 of"):
        feedback_ids(board, FIRST, feedback=0)
    with pytest.raises(Refusal, match="have given feedback"):
        feedback_ids(
            board, replace(FIRST, feedback=np.array([name not in drawn for name in FIRST.test.names]))
        )
    grown = feedback_ids(board, FIRST, feedback=0.5)
    assert grown > drawn and len(grown) == 50


def test_a_file_of_parts_sets_them_and_takes_no_share(board):
    own = replace(FIRST, feedback=np.arange(100) < 10)
    assert feedback_ids(board, own) == feedback_ids(board, CORRECTED) == set(FIRST.test.names[:10])
    with pytest.raises(Refusal, match="sets the parts"):
        feedback_ids(board, own, feedback=0.3)
    with pytest.raises(Refusal, match="Public truth has no feedback part"):
        feedback_ids(board, FIRST, hidden=False, feedback=0.3)


def test_each_part_has_something_to_evaluate(board):
    def labelled(*rows):
        return Benchmark(tuple("abcde"), Labels(tuple("uvwxyz"), np.array(rows), np.zeros(len(rows), int)))

    with pytest.raises(Refusal, match="each need an image"):
        feedback_ids(board, labelled(0))
    assert len(feedback_ids(board, labelled(0, 1)) & {"u", "v"}) == 1


def test_a_boards_first_hidden_truth_turns_review_on_and_later_ones_leave_it(board, user):
    feedback_ids(board, FIRST, hidden=False)
    assert not fresh(board).review
    feedback_ids(board, FIRST)
    assert make_entry(user, fresh(board)).state == "waiting"
    Board.objects.filter(pk=board.pk).update(review=False)
    feedback_ids(fresh(board), CORRECTED)
    assert not fresh(board).review


def test_a_new_share_waits_for_a_running_challenge_on_another_board(board, admin):
    cup = Board.objects.create(slug="cup", title="Cup", dataset=board.dataset, closes=tomorrow())
    drawn = feedback_ids(cup, FIRST)
    feedback_ids(board, CORRECTED)
    assert "Cup, edition default: Its challenge is running" in confirm(admin, board, "share", feedback=50)
    assert parts_of(board, cup) == [drawn, drawn]
    confirm(admin, cup, "share", feedback=40)
    assert [len(part) for part in parts_of(board, cup)] == [40, 40]
    close(cup)
    confirm(admin, board, "share", feedback=50)
    assert [len(part) for part in parts_of(board, cup)] == [50, 50]


def test_a_running_challenge_of_other_images_holds_up_no_share(board, admin):
    cup = Board.objects.create(slug="cup", title="Cup", dataset=board.dataset, closes=tomorrow())
    drawn = feedback_ids(cup, replace(FIRST, test=replace(FIRST.test, names=OTHER_IDS)))
    feedback_ids(board, CORRECTED)
    confirm(admin, board, "share", feedback=50)
    own, theirs = parts_of(board, cup)
    assert (len(own), theirs) == (50, drawn)


@pytest.mark.parametrize("share", [0, 0.2])
def test_an_edition_that_is_made_hidden_takes_the_parts_of_another(board, admin, share):
    feedback_ids(board, CORRECTED, hidden=False)
    drawn = feedback_ids(board, FIRST, name="second", feedback=share)
    offered = admin.get("truth/new/default/hide/").context["form"]["feedback"].value()
    assert "hidden truth" in confirm(admin, board, "hide", feedback=offered or "")
    assert parts_of(board) == [drawn, drawn]


def test_an_edition_of_fewer_images_can_be_given_the_same_share(board):
    feedback_ids(board, replace(FIRST, feedback=np.arange(100) < 30))
    fewer = make_benchmark(images=90, words=12, seed=2)
    fewer = replace(fewer, test=replace(fewer.test, names=FIRST.test.names[:90]))
    for _ in range(2):
        assert feedback_ids(board, fewer, name="second", feedback=0.3) == set(FIRST.test.names[:30])


def test_editions_that_disagree_keep_their_parts_until_a_share_joins_them(board, admin, user):
    moved = make_board("moved", benchmark=replace(CORRECTED, feedback=np.arange(100) >= 70))
    own, theirs = feedback_ids(board, replace(FIRST, feedback=np.arange(100) < 30)), parts_of(moved)[0]
    for each in (board, moved):
        make_result(user, each)
    Board.objects.filter(pk=moved.pk).update(dataset=board.dataset)
    assert feedback_ids(board, CORRECTED) == own
    assert "Moved, edition default: This would hold back" in confirm(admin, board, "share", feedback=30)
    confirm(admin, board, "share", feedback=60)
    assert parts_of(board, moved) == [own | theirs] * 2
