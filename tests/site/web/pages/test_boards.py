import html
import re

import pytest

from leaderboard.core.audit import change
from leaderboard.core.disclosure import released_metrics
from leaderboard.models import Board, Entry
from scoring.synthetic import make_benchmark
from tests.support.challenges import close, enter, make_challenge
from tests.support.making import browser_of, make_board, make_entry
from tests.support.tables import report, rows, set_entry


def headings(page):
    return [html.unescape(text) for text in re.findall(r'value="sort=[^>]*>([^<]+)<', page)]


def ticks(page):
    return {int(pk) for pk in re.findall(r'name="entry" value="(\d+)"[^>]* checked', page)}


@pytest.fixture
def modern():
    benchmark = make_benchmark(images=60, words=12)
    return make_board("modern", hidden=False, benchmark=benchmark, protocol_key="multilabel")


def test_a_wide_table_leads_with_its_main_figures_and_has_no_empty_column(client, modern):
    full = report(modern, "Full", map="83.0", cp="85.1", cr="72.0", of1="80.3", cp_top3="89.2")
    set_entry(full, None, "Test", features="ResNet-101", input_size="448")
    report(modern, "Bare", map="61.2")
    papers = ["Year", "Ref.", "Src."]
    setup = ["Features or backbone", "Input size"]
    expected = ["Method", "mAP", "CF1", "OF1", *setup, "CP", "CR", "CP", *papers]
    assert headings(client.get("/boards/modern/").text) == expected
    assert headings(client.get("/boards/modern/?q=Bare").text) == ["Method", "mAP", *papers]


def test_the_set_up_filters_offer_what_is_in_the_table(client, user, reviewed):
    assert 'name="features"' not in client.get("/boards/reviewed/").text
    set_entry(report(reviewed, "Listed", precision="0.2"), None, "Test", features="VGG")
    make_entry(user, reviewed, features="Unreviewed")
    page = client.get("/boards/reviewed/?input_size=448").text
    assert '<option value="VGG">' in page and '<option value="448" selected>' in page
    assert "Unreviewed" not in page and 'name="pretraining"' not in page


@pytest.mark.parametrize(
    ("button", "expected"),
    [
        ("", "q=crm&sort=nzr"),
        ("sort=-map", "q=crm&sort=-map"),
        ("page=2", "q=crm&sort=nzr&page=2"),
        ("clear", "sort=nzr"),
    ],
)
def test_a_button_leads_to_a_tidy_address_that_keeps_the_ticks(client, button, expected):
    sent = {"q": "crm", "origin": "", "as_of": "", "sort": "nzr", "entry": [1, 2], "go": button}
    assert client.get("/boards/corel5k/", sent)["Location"] == f"/boards/corel5k/?{expected}&entry=1&entry=2"


def test_a_ticked_row_stays_ticked_where_the_search_leaves_it_out(client, user, reviewed):
    shown, left_out = report(reviewed, "Alpha", precision="0.2"), report(reviewed, "Beta", precision="0.1")
    others = [make_entry(user, reviewed, "Unreviewed").pk, Entry.objects.filter(board__slug="psu")[0].pk]
    page = client.get("/boards/reviewed/", {"q": "alpha", "entry": [shown.pk, left_out.pk, *others]}).text
    assert ticks(page) == {shown.pk, left_out.pk}
    assert "Beta" in page.partition("Also ticked")[2] and "Unreviewed" not in page


def test_a_dated_view_keeps_its_time_in_the_form(client):
    page = client.get("/boards/corel5k/?as_of=2020-03-31T14:05:00Z").text
    assert 'type="text" name="as_of" value="2020-03-31T14:05:00Z"' in page and "at 14:05:00 (UTC)" in page


def test_home_groups_its_boards_in_the_order_of_their_positions(client, modern):
    change(modern, None, "Test", group="Latest", position=5000)
    change(Board.objects.get(slug="corel5k"), None, "Test", group="Classic")
    change(Board.objects.get(slug="sandbox"), None, "Test", group="")
    page = client.get("/").text
    places = [page.index(text) for text in (">Corel5k<", "<h2>Latest</h2>", ">Modern<", ">Sandbox<")]
    assert places == sorted(places)


def test_only_a_board_that_has_never_opened_takes_no_uploads_yet(client, sandbox):
    change(sandbox, None, "Test", is_open=False)
    cards = client.get("/").text.split("<h3>")
    [closed], [unopened] = ([card for card in cards if f">{name}<" in card] for name in ("Sandbox", "PSU"))
    assert "closed to uploads" in closed and "uploads yet" not in closed and "uploads yet" in unopened
    assert "uploads yet" not in client.get("/boards/sandbox/").text


def test_a_board_shows_its_caveat_and_where_its_data_comes_from(client):
    links = {"images_url": "https://example.org/images", "labels_url": "https://example.org/labels"}
    change(Board.objects.get(slug="psu"), None, "Test", caveat="Only roughly comparable.", **links)
    page = client.get("/boards/psu/").text
    assert all(text in page for text in ("Only roughly comparable.", *links.values()))


def test_a_table_and_an_entry_say_which_images_their_figures_come_from(user, sandbox):
    entry = make_entry(user, sandbox)
    for address in (sandbox.get_absolute_url(), entry.get_absolute_url()):
        assert "all the test images" in browser_of(None).get(address).text


def test_hidden_truth_gives_a_row_its_held_back_figures_only_once_it_is_listed(user, admin, client):
    board = make_board("secret", review=True)
    entry, own = make_entry(user, board), browser_of(user)
    feedback, held_back = (
        released_metrics(evaluation)
        for evaluation in (entry.submission.evaluation, entry.submission.listed_evaluation)
    )
    assert feedback != held_back
    pages = (board.get_absolute_url(), entry.get_absolute_url())
    [row] = rows("secret", user)
    assert (row.part, row.metrics) == ("feedback", feedback)
    assert all("come from the feedback part" in own.get(page).text for page in pages)
    admin.approve_all()
    [row] = client.get("/api/v1/boards/secret").json()["entries"]
    assert (row["part"], row["metrics"]) == ("held-back", held_back)
    assert all("come from the held-back part" in client.get(page).text for page in pages)


def test_a_waiting_row_has_no_figures_where_there_is_no_feedback_part(user):
    board = make_board("secret", review=True, feedback=0)
    entry = make_entry(user, board)
    [row] = rows("secret", user)
    assert (row.part, set(row.metrics.values())) == ("", {None})
    for address in (board.get_absolute_url(), entry.get_absolute_url()):
        assert "the figures appear once the row is listed" in browser_of(user).get(address).text


def test_home_says_which_part_a_challenges_leader_leads_on(user, client):
    enter(user, board := make_challenge(), "Entrant")
    assert all(text in client.get("/").text for text in ("on the feedback part", "a challenge, open until"))
    close(board)
    assert all(
        text in client.get("/").text for text in ("on the held-back part", "a challenge that has closed")
    )
    assert "Choose Entrant" in client.get("/boards/cup/?go=clear", follow=True).text


def test_an_exports_columns_and_scale_survive_a_sort(client):
    page = client.get("/boards/corel5k/?go=sort%3Dyear&column=f1&column=nzr&scale=percent", follow=True).text
    assert re.findall(r'name="(?:column|scale)" value="(\w+)" checked', page) == ["f1", "nzr", "percent"]


def test_a_phone_is_told_to_swipe_where_the_set_up_pushes_the_papers_out_of_sight(client):
    assert "Swipe for more" in client.get("/boards/voc2007/").text
