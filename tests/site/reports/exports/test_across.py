import re

import pytest

from leaderboard.core.audit import change
from leaderboard.models import Board, Entry
from leaderboard.reports.exports.formats import FORMATS
from tests.support.exporting import csv_rows, table_and_bibliography
from tests.support.making import api_of, browser_of, make_board, make_entry, make_result, make_user
from tests.support.tables import set_entry
from tests.support.typesetting import printed_letters, typeset

CLASSIC = "board=corel5k,iaprtc12,espgame"


@pytest.fixture
def second():
    return make_board("second", hidden=False)


def ticks(text):
    return re.findall(r'name="entry" value="([^"]+)"[^>]*?( checked)?>', text)


def test_a_method_has_one_row_for_each_setup_with_its_figures_on_each_board(client):
    rows = csv_rows(client, f"/across.csv?{CLASSIC}")
    jec = [row for row in rows if row["method"] == "JEC"]
    assert sorted(row["features"] for row in jec) == ["", "VGG-16"]
    for row in jec:
        for slug in ("corel5k", "iaprtc12", "espgame"):
            entry = Entry.objects.get(board__slug=slug, method="JEC", features=row["features"])
            assert (row[f"{slug}.precision"], row[f"{slug}.src"]) == (entry.printed["precision"], entry.src)
    [sml] = [row for row in rows if row["method"] == "SML"]
    assert (sml["corel5k.nzr"], sml["espgame.nzr"]) == ("137", "")
    filled = sum(bool(row[f"{slug}.recall"]) for row in rows for slug in ("corel5k", "iaprtc12", "espgame"))
    assert filled == Entry.objects.filter(board__slug__in=["corel5k", "iaprtc12", "espgame"]).count()


def test_namesakes_share_a_row_only_with_a_paper_or_submitter_in_common(client, user, sandbox, second):
    for board in (sandbox, second):
        make_entry(user, board, "Named", authors="Zed")
        make_entry(user, board, "Masked", authors="Zed", anonymous=True)
        make_entry(make_user(), board, "Baseline")
    methods = client.get("/across.json?board=sandbox,second").json()["methods"]
    boards = sorted((it["method"], len(it["entries"])) for it in methods)
    assert boards == [("Baseline", 1), ("Baseline", 1), ("Masked", 1), ("Masked", 1), ("Named", 2)]


def test_own_results_share_the_last_row_by_their_name_or_by_one_given(user, sandbox, second):
    listed = make_entry(make_user(), sandbox, "Rival")
    ours = [make_result(user, board, method=f"Run on {board.slug}") for board in (sandbox, second)]
    address = f"/across.csv?board=sandbox&board=second&entry={ours[0].pk},{ours[1].pk}&entry={listed.pk}"
    assert len(csv_rows(browser_of(user), address)) == 3
    rival, own = csv_rows(browser_of(user), f"{address}&name=Ours")
    assert (rival["method"], own["method"], own["listed"]) == ("Rival", "Ours", "no")
    assert [own["sandbox.f1"], own["second.f1"]] == [
        f"{it.evaluation.exact_metrics['f1']:.3f}" for it in ours
    ]


@pytest.mark.parametrize("extension", [name for name in FORMATS if name != "bib"])
def test_a_private_result_reaches_its_owner_alone_by_browser_or_token(client, user, sandbox, extension):
    private = make_result(user, sandbox, method="Secret")
    address = f"/across.{extension}?board=corel5k,sandbox&entry={private.pk}"
    text = browser_of(user).get(address).text
    assert "Secret" in text and str(private.pk) not in text
    assert api_of(user).get(address).text == text
    for other in (client, browser_of(make_user()), api_of(make_user(curator=True))):
        assert other.get(address).status_code == 404


def test_each_board_has_its_own_column_group_and_its_own_best(client):
    chosen = Entry.objects.filter(method__in=["TagProp σML", "2PKNN-ML"]).values_list("pk", flat=True)
    table = client.get(f"/across.tex?{CLASSIC}&entry={','.join(map(str, chosen))}").text
    assert re.findall(r"\\multicolumn\{4\}\{c\}\{(.*?)\}", table) == ["Corel5k", "IAPR TC-12", "ESP Game"]
    rows = [line for line in table.splitlines() if r"\cite" in line and " & " in line]
    assert [row.count(" & ") for row in rows] == [12, 12]
    assert all(r"\textbf" in a + b for a, b in zip(*(row.split(" & ")[1:] for row in rows), strict=True))
    datasets = client.get(f"/across.pwc.json?{CLASSIC}").json()[0]["datasets"]
    assert [it["dataset"] for it in datasets] == ["Corel5k", "IAPR TC-12", "ESP Game"]
    assert "| Corel5k P |" in client.get(f"/across.md?{CLASSIC}").text


def test_the_cited_address_keeps_showing_the_table(client, settings, tmp_path):
    table, bibliography = table_and_bibliography(client, "/across", f"?{CLASSIC}")
    typeset(tmp_path, table, bibliography, "booktabs,graphicx", options="twocolumn")
    url = table.splitlines()[0].removeprefix("% ")
    assert url in printed_letters(tmp_path)
    set_entry(Entry.objects.get(board__slug="espgame", method="FastTag"), None, "Test", method="Renamed")
    change(Board.objects.get(slug="iaprtc12"), None, "Test", title="Renamed")
    assert client.get(f"/across.tex?{url.partition('?')[2]}").text == table
    assert "FastTag" in client.get(url.removeprefix(settings.SITE_URL)).text


def test_a_table_of_chosen_rows_is_cited_by_those_that_others_can_see(user, sandbox):
    listed, private = make_entry(user, sandbox), make_result(user, sandbox)
    document = (
        browser_of(user).get(f"/across.json?board=psu,sandbox&q=x&entry={private.pk},{listed.pk}").json()
    )
    assert f"/across/?board=psu,sandbox&entry={listed.pk}&as_of=" in document["url"]


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ("", 422),
        ("board=corel5k,nowhere", 404),
        ("board=corel5k,voc2007", 422),
        (f"{CLASSIC}&column=cf1", 422),
    ],
)
def test_what_makes_no_table_is_refused(client, query, status):
    assert client.get(f"/across.csv?{query}").status_code == status


def test_ticks_on_the_page_survive_a_search_and_a_change_of_boards(client):
    ids = list(
        Entry.objects.filter(method="FastTag").order_by("board__position").values_list("pk", flat=True)
    )
    entry = ",".join(map(str, ids))
    found = ticks(client.get(f"/across/?{CLASSIC}&entry={entry}&q=TagProp").text)
    assert [set(value.split(",")) for value, ticked in found if ticked and value] == [set(entry.split(","))]
    assert len([value for value, ticked in found if not ticked and value != entry]) == 3
    fewer = ticks(client.get(f"/across/?board=corel5k&entry={entry}").text)
    assert [value for value, ticked in fewer if ticked] == [str(ids[0])]


def test_the_page_offers_only_the_viewers_own_results_and_charts_them(client, user, sandbox):
    private = make_result(user, sandbox)
    assert str(private.pk) in browser_of(user).get("/across/?board=corel5k,sandbox").text
    assert str(private.pk) not in client.get("/across/?board=corel5k,sandbox").text
    page = browser_of(user).get(f"/across/?board=corel5k,sandbox&entry={private.pk}").text
    assert f"/boards/sandbox/charts/by-year.svg?entry={private.pk}" in page


def test_adding_a_board_brings_in_the_chosen_methods_figures_on_it(client):
    ids = Entry.objects.filter(method="FastTag").order_by("board__position").values_list("pk", flat=True)
    assert 'name="extend"' in client.get(f"/across/?board=corel5k&entry={ids[0]}").text
    found = ticks(client.get(f"/across/?{CLASSIC}&entry={ids[0]}&extend=1").text)
    assert [value for value, ticked in found if ticked] == [",".join(map(str, ids))]


def test_an_unstated_pretraining_joins_the_only_stated_one_and_is_not_claimed(client):
    table = csv_rows(client, "/across.csv?board=coco2014,voc2007&input_size=448")

    def lines(method, features):
        alike = (row for row in table if (row["method"], row["features"]) == (method, features))
        return {(row["pretraining"], row["coco2014.map"], row["voc2007.map"]) for row in alike}

    assert lines("ML-GCN", "ResNet-101") == {("ImageNet-1k / not stated", "83.0", "94.0")}
    assert lines("Query2Label", "TResNet-L") == {
        ("ImageNet-1k", "87.3", ""),
        ("ImageNet-21k", "89.2", ""),
        ("", "", "96.1"),
    }


def test_a_board_gets_only_the_columns_that_its_rows_fill(client):
    ids = Entry.objects.filter(method="MCAR").values_list("pk", flat=True)
    text = client.get(f"/across.md?board=coco2014,voc2007&entry={','.join(map(str, ids))}").text
    assert re.findall(r"(?:2014|2007) (\w+) \|", text) == ["mAP", "CF1", "OF1", "mAP"]
    assert "| **83.8** | **78.0** | **80.3** | **94.8** |" in text
