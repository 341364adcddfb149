import re

from leaderboard.models import Entry
from tests.support.crowds import make_crowd
from tests.support.making import browser_of, make_board, make_entry, make_result, make_user


def address(*results):
    return "/compare/?" + "&".join(f"entry={result.pk}" for result in results)


def offered(text):
    return re.findall(r'name="entry" value="([^"]+)"', text)


def test_the_page_gives_verdicts_and_winning_words(client, user, sandbox):
    text = client.get(address(make_entry(user, sandbox, "A", 2), make_entry(user, sandbox, "B", 0))).text
    assert "A is significantly better in F1." in text and "p &lt; 0.001" in text
    assert "A wins on 40 words and B on 0" in text and "polar bear" in text


def test_a_hidden_board_gives_verdicts_alone(client, user, hidden):
    text = client.get(address(make_entry(user, hidden, "A", 2), make_entry(user, hidden, "B", 0))).text
    assert "A is significantly better in F1." in text
    assert not re.search(r"p (=|&lt;)|word\d|wins on|0\.\d{4}", text)


def test_the_choice_offers_listed_entries_and_only_the_viewers_own_results(client, user, sandbox):
    listed, private = make_entry(user, sandbox, "Listed"), make_result(user, sandbox, method="Private")
    make_result(make_user(), sandbox)
    assert offered(browser_of(user).get("/compare/?board=sandbox").text) == [str(private.pk), str(listed.pk)]
    assert offered(browser_of(user).get("/compare/?board=sandbox&q=priv").text) == [str(private.pk)]
    assert offered(client.get("/compare/?board=sandbox").text) == [str(listed.pk)]
    assert browser_of(user).get(address(private, listed)).status_code == 200
    assert client.get(address(private, listed)).status_code == 404


def test_with_nothing_chosen_the_page_asks_for_a_board(client):
    assert 'href="?board=corel5k"' in client.get("/compare/").text


def test_of_too_many_the_first_five_are_compared_and_the_page_says_so(client):
    text = client.get(address(*Entry.objects.filter(board__slug="corel5k")[:7])).text
    assert "the first five of the 7" in text and text.count('class="pair"') == 10


def test_results_of_one_name_are_told_apart(client, user, sandbox):
    entries = [make_entry(user, sandbox, name, skill) for name, skill in (("A", 0), ("B", 1), ("A", 2))]
    text = client.get(address(*entries)).text
    assert "A (#3) is significantly better in F1." in text and "A (#1) minus B;" in text


def test_an_export_is_offered_only_where_it_works(user, curator, reviewed):
    page = address(make_entry(user, reviewed), make_entry(curator, reviewed))
    assert ["Export these rows" in browser_of(it).get(page).text for it in (user, curator)] == [True, False]


def test_the_picker_reaches_every_entry_and_keeps_the_ticks(client, sandbox):
    ticked, *others = (str(entry.pk) for entry in make_crowd(sandbox, 130))
    pages = [client.get(f"/compare/?board=sandbox&entry={ticked}&page={number}").text for number in (1, 2)]
    assert 'name="page" value="2"' in pages[0]
    assert all(f'value="{ticked}" checked' in page for page in pages)
    assert sorted(offered(pages[0])[1:] + offered(pages[1])[1:]) == sorted(others)


def test_pairs_with_a_test_come_first_and_open(client, sandbox):
    scored, reported, other_scored = make_crowd(sandbox, 3)
    pairs = client.get(address(reported, scored, other_scored)).text.split('<details class="pair"')[1:]
    found = [(pair.startswith(" open"), "no significance test" in pair) for pair in pairs]
    assert found == [(True, False), (False, True), (False, True)]


def test_own_runs_of_one_name_are_told_apart_by_file_and_put_in_the_charts(user, sandbox):
    private = make_result(user, sandbox)
    text = browser_of(user).get(address(private)).text
    assert "scores.npy" in text and f"charts/precision-recall.svg?entry={private.pk}" in text


def test_a_row_that_waits_for_its_figures_is_compared_by_none(user):
    board = make_board("whole", feedback=0, review=True)
    page = browser_of(user).get(address(make_entry(user, board), make_entry(user, board))).text
    assert "gets its figures only once it is listed" in page and not re.search(r">0\.\d{3}<", page)
