import csv
import re
from datetime import timedelta

import pytest
from django.utils import timezone

from leaderboard.models import Entry
from leaderboard.ops.startup import prepare
from leaderboard.reports.tables.page import address_in_table
from leaderboard.services.entries import owners
from leaderboard.services.literature.sandbox import sandbox_benchmark
from leaderboard.services.literature.seed import PUBLISHED
from leaderboard.services.truth.editions import import_truth
from tests.support.making import browser_of, make_entry, make_user, work_off
from tests.support.tables import methods, report, rows, set_entry


@pytest.mark.parametrize("name", ["annotation.csv", "categorization.csv", "multilabel.csv"])
def test_published_figures_keep_their_printed_digits(name):
    lines = list(csv.DictReader((PUBLISHED / name).read_text().splitlines()))
    tables = {slug: sorted(rows(slug), key=lambda row: row.id) for slug in {line["board"] for line in lines}}
    for line in lines:
        row = tables[line["board"]].pop(0)
        assert (row.method, row.features) == (line["method"], line.get("features", ""))
        shown = {cell.metric.key: cell.text for cell in row.cells if not cell.derived}
        assert shown == {key: line[key] or "–" for key in shown}
        assert " ".join(paper.key for paper in row.srcs) == line["src"]


def test_f1_of_a_reported_row_is_derived_marked_and_bold_where_best(client):
    best = rows("corel5k", q="moran2014")[0]
    f1 = next(cell for cell in best.cells if cell.metric.key == "f1")
    assert (best.method, f1.text, f1.derived, f1.best) == ("2PKNN-ML", "0.45", True, True)
    page = client.get("/boards/corel5k/?q=moran2014").text
    assert "Derived from the reported P and R" in page
    assert re.findall("<strong>(.*?)<", page) == ["0.44", "0.46", "0.45", "191", "0.46"]


def test_missing_figures_sort_last_in_both_directions():
    assert methods("corel5k", sort="-map")[:3] == ["SML", "MBRM", "CRM"]
    assert methods("corel5k", sort="map")[:3] == ["MBRM", "SML", "CRM"]


def test_counts_sort_as_numbers():
    assert methods("corel5k", sort="nzr")[:3] == ["Co-occurrence", "Translation", "CRM"]


def test_order_uses_unrounded_values_and_the_earlier_entry_wins_a_tie(sandbox):
    report(sandbox, "first", precision="0.20", recall="0.30")
    report(sandbox, "second", precision="0.24", recall="0.24")
    report(sandbox, "higher", precision="0.24", recall="0.241")
    report(sandbox, "no F1", precision="0.9")
    assert methods("sandbox") == ["higher", "first", "second", "no F1"]
    assert methods("sandbox", sort="f1") == ["first", "second", "higher", "no F1"]


@pytest.mark.parametrize(
    ("parameters", "expected"),
    [
        ({"q": "tagprop ml"}, ["TagProp σML", "TagProp ML"]),
        ({"q": "Rüger"}, ["NPDE"]),
        ({"q": "%"}, []),
        ({"year_to": "2002"}, ["Translation", "Co-occurrence"]),
        ({"year_from": "2016"}, ["AWD-IKNN"]),
        ({"origin": "scored"}, []),
        ({"outside_data": "yes"}, []),
    ],
)
def test_search_and_filters(parameters, expected):
    assert methods("corel5k", **parameters) == expected


def test_filters_on_scored_entries(user, sandbox):
    make_entry(user, sandbox, "with", outside_data=True)
    make_entry(user, sandbox, "without", outside_data=False)
    report(sandbox, "paper", precision="0.1")
    found = [methods("sandbox", outside_data=answer) for answer in ("yes", "no", "unknown")]
    assert found == [["with"], ["without"], ["paper"]]
    assert sorted(methods("sandbox", edition="default")) == ["with", "without"]


def test_best_of_each_submitter_does_not_unmask_an_anonymous_entry(user, sandbox):
    make_entry(user, sandbox, "best", skill=3)
    make_entry(user, sandbox, "weaker", skill=1)
    make_entry(user, sandbox, "blind", skill=0, anonymous=True)
    make_entry(make_user(), sandbox, "other", skill=1)
    assert methods("sandbox", show="best") == ["best", "other", "blind"]
    Entry.history.update(history_date=(yesterday := timezone.now() - timedelta(days=1)))
    assert methods("sandbox", show="best", as_of=yesterday.date()) == ["best", "other", "blind"]
    assert methods("sandbox", show="best", as_of=yesterday.date(), q="weaker") == ["weaker"]


def test_search_and_order_do_not_unmask_an_anonymous_entry(user, sandbox):
    make_entry(user, sandbox, "blind", anonymous=True, authors="Ada Byron", ref="carneiro2007")
    make_entry(user, sandbox, "named", ref="mori1999")
    assert methods("sandbox", q="Byron") == methods("sandbox", q="Vasconcelos") == []
    assert methods("sandbox", year_to="2007") == ["named"]
    assert methods("sandbox", sort="ref") == methods("sandbox", sort="-ref") == ["named", "blind"]


def test_as_of_gives_the_table_as_it_stood(user, curator, sandbox):
    renamed, withdrawn = make_entry(user, sandbox, "old name", skill=3), make_entry(user, sandbox, "gone")
    Entry.history.filter(board=sandbox).update(history_date=timezone.now() - timedelta(days=3))
    set_entry(renamed, curator, "Typo", method="new name")
    owners.withdraw(withdrawn, user)
    make_entry(user, sandbox, "later", skill=0)
    today = timezone.localdate()
    assert methods("sandbox", as_of=today - timedelta(days=4)) == []
    assert methods("sandbox", as_of=today - timedelta(days=3)) == ["old name", "gone"]
    assert methods("sandbox", as_of=today - timedelta(days=1), q="gone") == ["gone"]
    assert methods("sandbox", as_of=today) == methods("sandbox") == ["new name", "later"]


def test_a_long_table_has_pages_and_a_new_entry_is_shown_on_its_own(user, sandbox):
    for number in range(51):
        report(sandbox, f"paper {number}", precision="0.99", recall="0.99")
    entry = make_entry(user, sandbox, "mine")
    assert methods("sandbox", page=2) == ["paper 50", "mine"]
    assert address_in_table(entry, user) == f"/boards/sandbox/?page=2#entry-{entry.pk}"


def test_a_change_shows_on_the_next_request(client, curator, django_assert_num_queries):
    client.get("/boards/corel5k/")
    with django_assert_num_queries(1):
        assert "Renamed" not in client.get("/boards/corel5k/").text
    set_entry(Entry.objects.get(board__slug="corel5k", method="SML"), curator, "Test", method="Renamed")
    assert "Renamed" in client.get("/boards/corel5k/").text


def test_a_waiting_row_is_in_place_for_its_owner_and_in_no_cache(user, curator, reviewed, client):
    make_entry(user, reviewed, "Unreviewed")
    page = browser_of(user).get("/boards/reviewed/").text
    assert "Unreviewed" in page
    assert "waiting for review" in page
    assert methods("reviewed", user, as_of=timezone.localdate()) == []
    for other in (client, browser_of(make_user()), browser_of(curator)):
        assert "Unreviewed" not in other.get("/boards/reviewed/").text


def test_users_text_stays_text(user, sandbox, client):
    entry = make_entry(user, sandbox, "<script>a</script>", description="<img src=x>", authors="<b>")
    for url in ("/", "/boards/sandbox/", entry.get_absolute_url()):
        page = client.get(url).text
        assert "&lt;script&gt;a" in page
        assert not any(tag in page for tag in ("<script>a", "<img src=x", "<b>"))


def test_a_board_without_truth_shows_its_table_and_says_why(client):
    page = client.get("/boards/corel30k/").text
    assert all(text in page for text in ("SML", "takes no uploads yet", "no public copy"))


def test_home_shows_each_boards_leader(client):
    page = client.get("/").text
    assert all(text in page for text in ("AWD-IKNN", "SML-GMM-DCT", ">GMM-DCT", "0.209", "synthetic"))


def test_the_metrics_page_has_every_formula_and_a_reference(client):
    page = client.get("/metrics/").text
    assert page.count('<dd><p class="formula">') == page.count('See <a href="#ref-') == 26


@pytest.mark.parametrize("query", ["sort=charm", "as_of=01/02/2024", "year_from=x", "q=%00"])
def test_a_view_that_makes_no_sense_is_refused(client, query):
    assert client.get(f"/boards/corel5k/?{query}").status_code in (400, 422)


def test_another_start_never_undoes_a_curators_edit(curator):
    entry = set_entry(Entry.objects.get(board__slug="psu"), curator, "Test", method="Renamed", state="hidden")
    prepare()
    assert list(Entry.objects.filter(board=entry.board).values_list("method", "state")) == [
        ("Renamed", "hidden")
    ]


def test_a_day_to_come_is_not_passed_off_as_the_past(client):
    page = client.get("/boards/corel5k/?as_of=2100-01-01").text
    assert (
        "as of today" in page
        and "January 2100" not in page
        and "as_of=2100-01-01" not in page.split("Cite")[1]
    )


def test_a_derived_f1_has_no_more_digits_than_p_and_r(sandbox):
    report(sandbox, "coarse", precision="0.24", recall="0.25", map="0.3012")
    report(sandbox, "fine", precision="0.140", recall="0.150")
    assert [cell.text for row in rows("sandbox") for cell in row.cells if cell.derived] == ["0.24", "0.145"]


def test_a_reported_row_is_never_called_unpublished(client, sandbox):
    entry = report(sandbox, "From a paper", precision="0.2")
    assert "npublished" not in client.get("/boards/sandbox/").text + client.get(entry.get_absolute_url()).text


def test_hiding_an_editions_truth_rounds_its_past_tables_too(user, sandbox):
    exact = make_entry(user, sandbox).figures
    Entry.history.update(history_date=timezone.now() - timedelta(days=2))
    import_truth(sandbox, "default", sandbox_benchmark(), hidden=True, why="Test")
    work_off()
    [row] = rows("sandbox", as_of=timezone.localdate() - timedelta(days=1))
    assert row.metrics == {key: round(value, 3) for key, value in exact.items()} != exact
