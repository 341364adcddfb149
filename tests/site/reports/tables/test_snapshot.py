"""A dated table stays as it was cited."""

import html
import re
from datetime import timedelta
from datetime import timezone as zone

import pytest
from django.contrib.auth.models import AnonymousUser
from django.utils import timezone

from leaderboard.core.audit import change
from leaderboard.models import Board, Entry, Reference
from leaderboard.reports.tables.query import TableQuery
from leaderboard.services.account_deletion import delete_account
from leaderboard.services.boards import save_board
from leaderboard.services.entries import owners
from leaderboard.services.literature import references
from tests.support.making import browser_of, make_entry, make_user
from tests.support.tables import methods, report, rows, set_entry


def cited(board, **parameters):
    """The parameters with which a paper would cite a view now."""
    return TableQuery(board, AnonymousUser(), parameters).dated_parameters


def table_text(client, board, parameters):
    page = client.get(board.get_absolute_url(), parameters).text
    parts = ("<h1>.*?</h1>", "<table.*</table>", '<ol class="references">.*</ol>')
    return [re.search(part, page, re.DOTALL)[0] for part in parts]


def test_a_citation_holds_all_that_came_before_it_and_nothing_after(sandbox):
    report(sandbox, "before", precision="0.1")
    view = cited(sandbox)
    assert cited(sandbox) == cited(sandbox, as_of=timezone.localdate()) == view
    report(sandbox, "after", precision="0.2")
    assert methods("sandbox", **view) == ["before"]
    assert methods("sandbox", **cited(sandbox)) == ["before", "after"]


def test_a_change_under_way_while_a_table_is_cited_stays_out_of_it(sandbox):
    began = timezone.now()
    view = cited(sandbox)
    report(sandbox, "slow", precision="0.2").history.update(history_date=began)
    assert methods("sandbox", **view) == []


def test_a_cited_day_and_a_cited_time_outlast_the_change_of_day(sandbox, monkeypatch):
    report(sandbox, "today's", precision="0.1")
    view, today, tomorrow = cited(sandbox), timezone.localdate(), timezone.now() + timedelta(days=1)
    monkeypatch.setattr(timezone, "now", lambda: tomorrow)
    report(sandbox, "tomorrow's", precision="0.2")
    assert methods("sandbox", **view) == methods("sandbox", as_of=today) == ["today's"]
    assert methods("sandbox", as_of=tomorrow.date()) == ["today's", "tomorrow's"]


def test_a_time_may_be_in_any_zone_and_is_in_utc_without_one(client, sandbox):
    moment = report(sandbox, "first", precision="0.1").history.get().history_date
    report(sandbox, "second", precision="0.2")
    for written in (moment.astimezone(zone(timedelta(hours=5.5))), moment.replace(tzinfo=None)):
        found = client.get(f"/api/v1/boards/sandbox?as_of={written.isoformat()}").json()
        assert [row["method"] for row in found["entries"]] == ["first"]


@pytest.mark.parametrize("view", [{}, {"sort": "ref"}, {"q": "Carneiro 2007"}, {"year_to": 2007}])
def test_references_and_the_title_stay_through_edits_merges_and_renaming(client, curator, view):
    board = Board.objects.get(slug="corel5k")
    view = cited(board, **view)
    before = table_text(client, board, view)
    paper, kept = (Reference.objects.get(key=key) for key in ("carneiro2007", "feng2004"))
    references.edit_reference(paper, curator, "Test", title="Another title", authors="Doe, J.", year=2020)
    references.merge(Reference.objects.filter(key="carneiro2007"), curator, "Test", kept)
    change(board, curator, "Test", title="Renamed")
    assert table_text(client, board, view) == before
    assert "ref-carneiro2007" in before[2] and "ref-carneiro2007" not in table_text(client, board, {})[2]
    assert client.get("/api/v1/boards/corel5k", view).json()["title"] == "Corel5k"


@pytest.mark.parametrize("withdraw", [False, True])
def test_an_owner_who_leaves_takes_only_their_name_along(user, sandbox, withdraw):
    make_entry(user, sandbox, "best", skill=3, authors="Ada Byron")
    make_entry(user, sandbox, "weaker", skill=1, authors="Ada Byron")
    view = cited(sandbox, show="best")
    [before] = rows("sandbox", **view)
    delete_account(user, user.email, withdraw=withdraw)
    [after] = rows("sandbox", **view)
    assert vars(after) == vars(before) | {"authors": ""}


def test_going_anonymous_only_blanks_the_name_and_a_reveal_brings_it_back(user, sandbox):
    entry = make_entry(user, sandbox, "best", skill=3, authors="Ada Byron", ref="mori1999")
    make_entry(user, sandbox, "weaker", skill=1, ref="feng2004")
    views = [cited(sandbox, **view) for view in ({}, {"show": "best"}, {"sort": "ref"}, {"year_to": 2000})]
    before = [rows("sandbox", **view) for view in views]
    owners.revise(entry, user, {"anonymous": True})
    blank = {"anonymous": True, "authors": "", "refs": []}
    for view, table in zip(views, before, strict=True):
        expected = [vars(row) | (blank if row.id == entry.pk else {}) for row in table]
        assert [vars(row) for row in rows("sandbox", **view)] == expected
    assert methods("sandbox", **views[0], q="Byron") == methods("sandbox", **views[0], q="Mori") == []
    while_anonymous = cited(sandbox)
    owners.revise(entry, user, {"anonymous": False})
    assert [rows("sandbox", **view) for view in views] == before
    assert rows("sandbox", **while_anonymous)[0].anonymous


@pytest.mark.parametrize("leaves", [False, True])
def test_text_that_was_given_up_for_anonymity_is_in_no_past_table(client, user, sandbox, leaves):
    entry = make_entry(user, sandbox, "ByronNet", description="From Byron's lab", ref="mori1999")
    view = cited(sandbox)
    owners.revise(entry, user, {"anonymous": True, "method": "Blind", "description": "A model"})
    if leaves:
        delete_account(user, user.email, withdraw=True)
    assert methods("sandbox", **view) == ["An anonymous entry"]
    for address in ("/boards/sandbox/", "/api/v1/boards/sandbox", "/boards/sandbox/charts/by-year.svg"):
        assert not re.search("Byron|Mori", client.get(address, view).text)


@pytest.mark.parametrize("leaves", [False, True])
def test_a_withdrawn_rows_link_says_so_and_leads_to_the_last_table_with_it(client, user, sandbox, leaves):
    entry = make_entry(user, sandbox, "Regretted")
    address = entry.get_absolute_url()
    delete_account(user, user.email, withdraw=True) if leaves else owners.withdraw(entry, user)
    page = client.get(address)
    assert page.status_code == 200 and "Regretted was withdrawn" in page.text
    last_table = html.unescape(re.search('href="([^"]+)">The last table', page.text)[1])
    assert "Regretted" in client.get(last_table).text


def test_an_entry_that_was_never_listed_leaves_no_page(user, reviewed):
    entry = owners.withdraw(make_entry(user, reviewed, "Unreviewed"), user)
    page = browser_of(make_user()).get(entry.get_absolute_url())
    assert page.status_code == 404 and "ithdrawn" not in page.text


def test_a_hidden_rows_link_says_so_without_its_text(client, user, curator, sandbox):
    entry = set_entry(make_entry(user, sandbox, "Spam"), curator, "Test", state="hidden")
    page = client.get(entry.get_absolute_url())
    assert page.status_code == 404 and "a curator has hidden" in page.text and "Spam" not in page.text


def test_a_short_row_keeps_its_place_in_a_table_from_the_time_when_it_had_one(user, sandbox):
    short = make_entry(user, sandbox, "short", skill=3)
    make_entry(user, sandbox, "full", skill=1)
    Entry.history.filter(id=short.pk).update(short=True)
    assert methods("sandbox", **cited(sandbox)) == ["short", "full"]


@pytest.mark.parametrize("view", [{}, {"sort": "-precision"}, {"sort": "-f1"}])
def test_the_order_stays_when_the_board_gets_another_main_metric(sandbox, view):
    report(sandbox, "balanced", precision="0.5", recall="0.5")
    report(sandbox, "precise", precision="0.9", recall="0.1")
    before, view = rows("sandbox", **view), cited(sandbox, **view)
    save_board(sandbox, None, "Test", ranking_metric="precision")
    assert methods("sandbox") == ["precise", "balanced"]
    assert rows("sandbox", **view) == before
