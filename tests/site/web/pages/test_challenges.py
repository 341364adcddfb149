"""Taking part in a challenge, on its pages and through the API."""

from datetime import UTC, datetime

import pytest
from django.core.management import CommandError, call_command

from leaderboard.models import Board, Participant
from scoring.loading import write_benchmark
from scoring.synthetic import make_benchmark
from tests.support.challenges import close, enter, make_challenge, table_of
from tests.support.curating import fresh
from tests.support.making import api_of, browser_of, make_result, make_user

RULES = "[Images](https://example.org/i.zip) <script>x</script> [bad](javascript:x) ![a](https://e.org/a)"


@pytest.fixture
def cup():
    return make_challenge(rules=RULES, upload_cap=3, closes=datetime(2100, 3, 1, 12, tzinfo=UTC))


def test_rules_are_markdown_without_scripts_or_images(cup, client):
    page = client.get("/boards/cup/rules/").text
    assert '<a href="https://example.org/i.zip">Images</a> &lt;script&gt;' in page
    assert not any(text in page for text in ('href="javascript', "<img"))
    assert "Your final entry will be listed" in page


def test_the_board_gives_its_closing_time_for_the_readers_clock(cup, client):
    page = client.get("/boards/cup/").text
    assert '<time datetime="2100-03-01T12:00:00+00:00" data-local>12:00 UTC on 1 March 2100</time>' in page


def test_the_home_page_does_not_call_it_open_before_its_opening_time(client):
    make_challenge(opens=datetime(2100, 2, 1, tzinfo=UTC), closes=datetime(2100, 3, 1, 12, tzinfo=UTC))
    assert "open from 1 Feb 2100, 00:00 until 1 Mar 2100, 12:00 UTC" in client.get("/").text


def test_without_feedback_no_page_speaks_of_a_best_upload(user):
    board, browser = make_challenge(feedback=0), browser_of(user)
    earlier, latest = enter(user, board, "Earlier", 3), enter(user, board, "Latest")
    for address in ("/boards/cup/", "/boards/cup/rules/", "/submit/?board=cup", earlier.get_absolute_url()):
        assert "best upload" not in browser.get(address).text, address
    assert "This is your latest upload" in browser.get(latest.get_absolute_url()).text


def test_the_history_tells_of_each_upload_that_took_anothers_place(user, client):
    board = make_challenge()
    for method, skill in (("First", 0.2), ("Second", 1), ("Second", 3), ("Worse", 0.1)):
        enter(user, board, method, skill)
    events = client.get("/api/v1/boards/cup/history").json()["events"]
    assert [f"{event['subject']} {event['what']}" for event in events[:3]] == [
        "Second took the place of another upload by its participant",
        "Second took the place of First",
        "First joined the table, scored here",
    ]


def test_rules_are_accepted_once(cup, user, client):
    browser = browser_of(user)
    assert "Accept its rules" in browser.get("/submit/?board=cup").text
    assert browser.post("/boards/cup/rules/", {"name": "Team Ada"}).status_code == 422
    for name in ("Team Ada", "Again"):
        assert browser.post("/boards/cup/rules/", {"name": name, "accept": "on"}).url == "/submit/?board=cup"
    assert "You accepted these rules" in browser.get("/boards/cup/rules/").text
    enter(user, cup, "Mine")
    assert "2 of 3 uploads left" in browser.get("/submit/?board=cup").text
    assert table_of(client, cup)[0]["authors"] == "Team Ada"


def test_a_result_page_offers_the_final_choice_in_place_of_listing(user):
    cup, browser = make_challenge(), browser_of(user)
    best, other = enter(user, cup, "Best", 3), enter(user, cup, "Other", 1)
    page = browser.get(other.get_absolute_url()).text
    assert ("Choose as my final entry" in page, "Add to table" in page) == (True, False)
    for _ in range(2):
        page = browser.post(f"/submissions/{other.pk}/final/", follow=True).text
        assert "<strong>This is your final entry</strong>." in page
    assert browser.get("/submissions/").text.count("chosen as final") == 1
    browser.post(f"/submissions/{best.pk}/final/", {"best": ""})
    assert Participant.objects.get().final == other
    browser.post(f"/submissions/{other.pk}/final/", {"best": ""})
    assert Participant.objects.get().final is None
    assert "Withdraw" not in browser.get(best.entry.get_absolute_url()).text
    close(cup)
    assert browser.post(f"/submissions/{other.pk}/final/").status_code == 409
    assert "Add to table" not in browser.get(other.get_absolute_url()).text


def test_a_program_joins_and_chooses_its_final(cup, user, sandbox):
    api = api_of(user)
    assert api.get("/api/v1/boards/cup").json()["closes"] == "2100-03-01T12:00:00Z"
    assert api.get("/api/v1/boards/cup/challenge").json()["participation"] is None
    assert api.post("/api/v1/boards/cup/join", {"accept": False}).status_code == 422
    assert api.post("/api/v1/boards/cup/join", {"accept": True, "name": "Ada"}).json()["uploads_left"] == 3
    best, other = enter(user, cup, "Best", 3), enter(user, cup, "Other", 1)
    chosen = api.post(f"/api/v1/submissions/{other.pk}/final").json()
    assert (chosen["best"], chosen["final"]) == (str(best.pk), str(other.pk))
    assert api.get(f"/api/v1/submissions/{best.pk}").json()["part"] == "feedback"
    assert api.delete(f"/api/v1/submissions/{other.pk}/final").json()["final"] == str(best.pk)
    assert api_of(make_user()).post(f"/api/v1/submissions/{best.pk}/final").status_code == 404
    assert api.post(f"/api/v1/submissions/{make_result(user, sandbox).pk}/final").status_code == 409


def test_a_curator_sets_up_a_challenge_on_the_boards_form(admin, hidden):
    refused = admin.edit(
        hidden, opens_0="2100-03-02", opens_1="00:00", closes_0="2100-03-01", closes_1="12:00"
    )
    assert "must close after it opens" in refused.text
    admin.edit(hidden, closes_0="2100-03-01", closes_1="12:00", ranking_metric="map", rules="Be fair.")
    board = fresh(hidden)
    assert (board.closes, board.protocol.main_metric) == (datetime(2100, 3, 1, 12, tzinfo=UTC), "map")


def test_the_command_makes_a_challenge_and_refuses_a_past_time(tmp_path):
    write_benchmark(make_benchmark(images=60, words=12), tmp_path / "birds")
    with pytest.raises(CommandError, match="has passed"):
        call_command("import_benchmark", "birds", tmp_path / "birds", "--closes", "2020-03-01T12:00")
    call_command("import_benchmark", "birds", tmp_path / "birds", "--closes", "2100-03-01T14:00+02:00")
    assert Board.objects.get(slug="birds").closes == datetime(2100, 3, 1, 12, tzinfo=UTC)
