"""A closed challenge's final ranking."""

import csv
import re
from urllib.parse import urljoin, urlsplit

import pytest

from leaderboard.core.audit import change
from leaderboard.models import Entry, Placing
from leaderboard.services.challenges import participants, standings
from leaderboard.services.entries import curation
from leaderboard.services.truth.editions import import_truth
from scoring.synthetic import make_benchmark
from tests.support.challenges import close, enter, make_challenge, ranking_of, table_of
from tests.support.crowds import make_ranked_crowd
from tests.support.exporting import csv_rows
from tests.support.making import browser_of, make_board, make_user, work_off


@pytest.fixture
def cup():
    """Two leaders with the same held-back predictions, and two far behind with the same too."""
    board = make_challenge()
    for method, skill, on_feedback in (("A", 3, 1), ("B", 3, 9), ("C", 0.2, 0.2), ("D", 0.2, 3)):
        user = make_user(f"{method.lower()}@example.org")
        participants.join(user, board, f"Team {method}")
        enter(user, board, f"Method {method}", skill, on_feedback=on_feedback)
    close(board)
    return board


def disqualify(curator, *letters):
    chosen = Entry.objects.filter(method__in=[f"Method {letter}" for letter in letters])
    curation.disqualify(chosen, curator, "Used the test images.")
    standings.catch_up()


def correct_truth(board, **options):
    other = make_benchmark(images=300, words=20, train_images=300, seed=6)
    import_truth(board, "default", other, why="Corrected", **options)
    work_off()


def summary(ranking):
    keys = ("rank", "feedback_rank", "tied_with_leader")
    return [(row["method"][-1], *(row[key] for key in keys)) for row in ranking["entries"]]


def test_it_says_which_leaders_the_paired_test_cannot_tell_apart(cup, client):
    assert summary(ranking_of(client, cup)) == [
        ("A", 1, 3, None),
        ("B", 2, 1, True),
        ("C", 3, 4, False),
        ("D", 4, 2, False),
    ]
    assert "cannot tell Method A from Method B, at" in client.get(cup.get_absolute_url()).text


def test_leaders_of_one_name_are_told_apart_by_their_ranks(client):
    board = make_challenge()
    for user in (make_user(), make_user()):
        enter(user, board, "ResNet")
    close(board)
    assert "cannot tell ResNet (#1) from ResNet (#2)" in client.get(board.get_absolute_url()).text


def test_later_pages_go_on_where_the_first_ends(curator, client):
    make_ranked_crowd(board := make_board("cup"), 110)
    curation.disqualify(board.entries.ranked()[1:2], curator, "Used the test images.")
    expected = list(enumerate(board.entries.ranked().values_list("id", flat=True), 1))
    pages = [ranking_of(client, board, f"page_size=20&page={page}")["entries"] for page in (1, 2, 3)]
    assert [(row["rank"], row["id"]) for page in pages for row in page] == expected
    assert [int(row["rank"]) for row in csv_rows(client, "/boards/cup/ranking.csv")] == list(range(1, 55))
    second = client.get("/boards/cup/ranking/?page=2").text.partition("Outside the ranking")[0]
    assert re.findall(r'<tr id="entry-(\d+)"', second) == [str(pk) for _, pk in expected[50:]]


def test_a_disqualified_entry_leaves_with_its_reason_and_a_citation_stays(cup, curator, client):
    cited = ranking_of(client, cup)
    disqualify(curator, "A", "B")
    today = ranking_of(client, cup)
    assert summary(today) == [("C", 1, 2, None), ("D", 2, 1, True)]
    assert "Used the test images." in client.get(cup.get_absolute_url()).text
    assert "Disqualified: Method A. Used the test images." in client.get("/boards/cup/ranking.tex").text
    assert ranking_of(client, cup, urlsplit(cited["url"]).query) == cited
    assert today["url"] != cited["url"]


def test_a_hidden_entry_leaves_without_a_word(cup, curator, client):
    curation.hide(Entry.objects.filter(method="Method A"), curator, "Abuse")
    page = client.get(cup.get_absolute_url()).text
    assert "Method B" in page
    assert not any(text in page for text in ("Method A", "Abuse"))


def test_edits_and_corrected_truth_do_not_change_it(cup, curator, client):
    before, exported = ranking_of(client, cup), client.get("/boards/cup/ranking.tex").text
    curation.edit(cup.entries.all(), curator, "Renamed", {"method": "Another"})
    change(cup, curator, "Renamed", title="Another")
    correct_truth(cup, hidden=True)
    assert table_of(client, cup)[0]["metrics"] != before["entries"][0]["metrics"]
    assert (ranking_of(client, cup), client.get("/boards/cup/ranking.tex").text) == (before, exported)


def test_there_is_none_before_closing(cup, client):
    make_challenge("running")
    for address in (
        "running/ranking/",
        "running/ranking.tex",
        "cup/ranking/?as_of=2020-01-01",
        "sandbox/ranking/",
    ):
        assert client.get(f"/boards/{address}").status_code == 404


def test_only_curators_get_times_and_contacts(cup, admin, client):
    first = next(
        csv.DictReader(admin.get("challenges/cup/contacts.csv").content.decode("utf-8-sig").splitlines())
    )
    assert (first["email"], first["participant"], first["uploaded"][-1]) == ("a@example.org", "Team A", "Z")
    assert browser_of(make_user()).get("/admin/challenges/cup/contacts.csv").status_code == 302
    for extension in ("csv", "json", "tex", "md", "bib", "pwc.json"):
        exported = client.get(f"/boards/cup/ranking.{extension}")
        assert (exported.status_code, "@example.org" in exported.text) == (200, False)


def test_a_new_leader_is_tested_on_the_truth_of_the_closing_time(cup, curator, client):
    correct_truth(cup, hidden=True)
    disqualify(curator, "A")
    assert summary(ranking_of(client, cup)) == [("B", 1, 1, None), ("C", 2, 3, False), ("D", 3, 2, False)]


def test_an_entry_restored_after_the_labels_were_published_ranks_as_at_closing(curator, client):
    board = make_challenge()
    enter(make_user(), board, "Method A", 3)
    fitted = enter(make_user(), board, "Method B", 0.2, on_feedback=9)
    disqualify(curator, "B")
    close(board)
    correct_truth(board, hidden=False)
    curation.restore(board.entries.all(), curator, "Its appeal is upheld")
    work_off()
    second = ranking_of(client, board)["entries"][1]
    held_back = round(fitted.listed_evaluation.exact_metrics["f1"], 3)
    assert (second["part"], second["metrics"]["f1"]) == ("held-back", held_back)
    assert second["tied_with_leader"] is False


def test_an_entry_that_moves_up_among_the_leaders_is_tested_too(curator, client, monkeypatch):
    monkeypatch.setattr(Placing, "LEADERS", 2)
    board = make_challenge()
    for letter, skill in zip("ABC", (9, 1, 0.1), strict=True):
        enter(make_user(), board, f"Method {letter}", skill)
    close(board)
    cited = ranking_of(client, board)
    assert [row["tied_with_leader"] for row in cited["entries"]] == [None, False, None]
    disqualify(curator, "B")
    assert [row["tied_with_leader"] for row in ranking_of(client, board)["entries"]] == [None, False]
    assert ranking_of(client, board, urlsplit(cited["url"]).query) == cited


def test_its_next_page_is_the_rankings(cup, client, monkeypatch):
    monkeypatch.setattr("leaderboard.web.pages.challenges.PAGE_SIZE", 3)
    [link] = re.findall(r'href="([^"]+)" rel="next"', client.get(cup.get_absolute_url()).text)
    page = client.get(urljoin(cup.get_absolute_url(), link)).text
    assert ("Feedback rank" in page, "Team D" in page, "Team C" in page) == (True, True, False)
