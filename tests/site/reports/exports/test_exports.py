import csv
import io
import re
from datetime import timedelta
from html import unescape

import numpy as np
import pytest
from django.utils import timezone
from markdown_it import MarkdownIt

from leaderboard.core.audit import change
from leaderboard.models import Entry, Reference
from leaderboard.reports.exports.formats import FORMATS
from leaderboard.services.entries import owners
from leaderboard.services.literature.sandbox import sandbox_benchmark
from scoring.synthetic import make_scores
from tests.support.crowds import make_crowd
from tests.support.exporting import csv_rows
from tests.support.making import api_of, browser_of, make_board, make_entry, make_result, make_user, npy
from tests.support.tables import set_entry

every_format = pytest.mark.parametrize("extension", FORMATS)
every_table_format = pytest.mark.parametrize("extension", [name for name in FORMATS if name != "bib"])


def methods(client, address):
    return [row["method"] for row in csv_rows(client, address)]


def test_reported_figures_keep_their_digits_in_the_csv(client):
    [row] = csv_rows(client, "/boards/corel5k.csv?q=TagProp+SD")
    figures = [row[key] for key in ("precision", "recall", "f1", "nzr", "map")]
    assert figures == ["0.30", "0.33", "0.31", "136", ""]
    assert (row["origin"], row["derived"], row["ref"], row["src"]) == (
        "reported",
        "f1",
        "guillaumin2009",
        "moran2014",
    )


@every_table_format
def test_every_format_keeps_printed_digits_and_tells_origins_apart(client, user, sandbox, extension):
    assert "0.3420" in client.get(f"/boards/psu-categories.{extension}").text
    assert not re.search('scored[ ,"]', client.get(f"/boards/corel5k.{extension}").text)
    make_entry(user, sandbox)
    assert re.search('scored[ ,"]', client.get(f"/boards/sandbox.{extension}").text)


def test_an_export_has_all_pages_of_the_view_in_its_order(client, sandbox):
    make_crowd(sandbox, 130)
    expected = sorted(f"Method {n}" for n in range(1, 130, 2))
    assert methods(client, "/boards/sandbox.csv?origin=reported&sort=method&page=2") == expected


def test_an_export_as_of_a_day_has_that_days_text(client):
    entry = Entry.objects.get(board__slug="corel30k")
    then = timezone.now() - timedelta(days=3)
    entry.history.update(history_date=then)
    set_entry(entry, None, "Test", method="Renamed")
    assert methods(client, f"/boards/corel30k.csv?as_of={then.date()}&entry={entry.pk}") == ["SML"]
    assert f"annoboard-corel30k-{then.date()}" in client.get(f"/boards/corel30k.tex?as_of={then.date()}").text


def test_chosen_rows_have_their_own_best_and_their_own_references(client):
    chosen = Entry.objects.filter(board__slug="corel5k", method__in=["CRM", "Translation"])
    query = "&".join(f"entry={entry.pk}" for entry in chosen)
    assert "| CRM | reported | 1, 2 | 1, 2 | **0.16** |" in client.get(f"/boards/corel5k.md?{query}").text
    keys = re.findall(r"^@\w+\{(.*),", client.get(f"/boards/corel5k.bib?{query}").text, re.MULTILINE)
    assert keys[1:] == ["lavrenko2003", "feng2004", "duygulu2002"]


@every_table_format
def test_a_private_result_is_exported_to_its_owner_alone(client, user, sandbox, extension):
    listed, private = make_entry(user, sandbox), make_result(user, sandbox, method="Secret")
    address = f"/boards/sandbox.{extension}?entry={private.pk}&entry={listed.pk}"
    text = browser_of(user).get(address).text
    assert "Secret" in text and str(private.pk) not in text
    assert client.get(address).status_code == browser_of(make_user()).get(address).status_code == 404
    assert "Secret" not in browser_of(user).get(f"/boards/sandbox.{extension}").text


def test_a_waiting_row_is_marked_for_its_owner_and_absent_for_others(client, user, reviewed):
    make_entry(user, reviewed)
    assert [row["listed"] for row in csv_rows(browser_of(user), "/boards/reviewed.csv")] == ["no"]
    assert csv_rows(client, "/boards/reviewed.csv") == []


def test_a_chosen_row_that_is_not_in_the_table_is_refused(client):
    assert "There is no result 1 in this table" in client.get("/boards/psu.csv?entry=1").text
    assert client.get("/boards/psu.xls").status_code == 404


@every_format
def test_an_anonymous_entry_names_nobody(client, user, sandbox, extension):
    paper = Reference(title="Zed's paper", authors="Zed, A.", year=2020)
    details = {"authors": "Zed", "code_url": "https://zed.example.org/", "ref": paper}
    entry = make_entry(user, sandbox, anonymous=True, **details)
    assert "zed" not in client.get(f"/boards/sandbox.{extension}").text.lower()
    set_entry(entry, None, "Test", anonymous=False)
    assert "zed" in client.get(f"/boards/sandbox.{extension}").text.lower()


@every_table_format
def test_hidden_truth_is_exported_to_three_decimals(client, user, hidden, extension):
    make_entry(user, hidden)
    assert {
        len(digits)
        for digits in re.findall(r"[^.\d]0\.(\d+)", client.get(f"/boards/secret.{extension}").text)
    } <= {1, 2, 3}


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " \r=1", "a;=1+1", 'a;"=1', "＝1"])
def test_no_cell_becomes_a_formula(client, text):
    set_entry(Entry.objects.get(board__slug="psu"), None, "Test", method=text, authors=text, note=text)
    content = client.get("/boards/psu.csv").content.decode("utf-8-sig")
    for delimiter in ",;\t":
        cells = [cell for row in csv.reader(io.StringIO(content), delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.strip(' "').startswith(tuple("=+-@＝"))]


@pytest.mark.parametrize(
    "text",
    ["a|b \\| `c` *d* _e_ ~~f~~", "[x](http://example.org) ![y](z) <b>&amp;", "# 1. a\n\n- b", "1. first"],
)
def test_markdown_stays_text(client, text):
    entry = set_entry(Entry.objects.get(board__slug="psu"), None, "Test", method=text, note=text)
    change(Reference.objects.get(key=entry.ref), None, "Test", title=text, authors=text.replace("\n", " "))
    html = MarkdownIt().enable(["table", "strikethrough"]).render(client.get("/boards/psu.md").text)
    assert unescape(re.search("<td>(.*?)</td>", html)[1]) == " ".join(text.split())
    assert set(re.findall(r"<(\w+)", html)) == {
        "p",
        "a",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
        "strong",
        "ol",
        "li",
    }
    assert (html.count("<a "), html.count("<ol"), html.count("<td")) == (1, 1, 10)


def test_the_json_has_unrounded_figures_and_the_cited_papers(client, user, sandbox):
    entry = make_entry(user, sandbox, ref="mori1999")
    document = client.get("/boards/sandbox.json").json()
    assert document["entries"][0]["metrics"] == entry.evaluation.exact_metrics
    assert document["references"]["mori1999"]["authors"] == ["Y. Mori", "H. Takahashi", "R. Oka"]


def test_the_papers_with_code_table_has_that_formats_shape(client):
    headings = ["P", "R", "F1", "# words NZR", "MAP (All)", "MAP (NZR)"]
    row = {
        "model_name": "SML",
        "paper_title": "Supervised Learning of Semantic Classes for Image Annotation and Retrieval",
        "paper_url": "https://doi.org/10.1109/TPAMI.2007.61",
        "paper_date": "2007-01-01",
        "metrics": dict(zip(headings, ["0.13", "0.21", "0.16", "424", "0.21", "0.47"], strict=True)),
        "code_links": [],
        "uses_additional_data": False,
    }
    datasets = [{"dataset": "Corel30k", "sota": {"metrics": headings, "rows": [row]}}]
    expected = [{"task": "Semantic Image Annotation", "datasets": datasets}]
    assert client.get("/boards/corel30k.pwc.json").json() == expected


def test_the_csv_keeps_its_first_columns_where_scripts_expect_them(client):
    header = client.get("/boards/psu.csv").content.decode("utf-8-sig").splitlines()[0]
    assert header.startswith(
        "board,method,origin,ref,src,precision,recall,f1,nzr,map,map_nzr,derived,year,edition,outside_data,"
        "fewer_than_five,listed,authors,note,url,"
    )


@every_table_format
def test_every_format_has_the_setup_and_the_printed_percentages(client, extension):
    text = client.get(f"/boards/coco2014.{extension}?q=ML-GCN").text
    assert all(part in text for part in ("ResNet-101", "448", "ImageNet-1k", "83.0"))


def test_the_json_gives_shares_on_a_board_of_percentages(client):
    [entry] = client.get("/boards/coco2014.json?q=SRN").json()["entries"]
    assert (entry["metrics"]["map"], entry["printed"]["map"]) == (pytest.approx(0.771), "77.1")


@pytest.mark.parametrize(
    ("address", "expected"),
    [
        ("corel30k.csv?scale=percent&column=precision,nzr", {"precision": "13", "nzr": "424"}),
        ("psu-categories.csv?q=GMM&scale=percent", {"accuracy_r2": "27.0", "coverage_thresholded": "34.20"}),
        ("coco2014.csv?q=SRN&scale=share", {"map": "0.771", "cf1": "0.712"}),
        ("coco2014.csv?q=SRN&scale=percent", {"map": "77.1"}),
    ],
)
def test_the_scale_moves_the_decimal_point_alone(client, address, expected):
    [row] = csv_rows(client, f"/boards/{address}")
    assert {key: row[key] for key in expected} == expected


def test_columns_come_as_chosen_or_else_as_filled(client):
    def headings(query):
        return client.get(f"/boards/coco2014.md?{query}").text.splitlines()[2].strip("| ").split(" | ")[4:]

    assert headings("column=of1_top3&column=features,map") == ["Features or backbone", "top-3 OF1", "mAP"]
    assert "CF1" not in headings("q=RNN-Attention") and "top-3 CF1" in headings("q=RNN-Attention")
    for query in ("column=nzr", "scale=permille"):
        assert client.get(f"/boards/coco2014.md?{query}").status_code == 422


def test_ticked_rows_are_exported_and_cited_whatever_the_search(client):
    entry = Entry.objects.get(board__slug="corel5k", method="SML")
    document = client.get(f"/boards/corel5k.json?q=TagProp&entry={entry.pk}").json()
    assert [it["method"] for it in document["entries"]] == ["SML"] and "TagProp" not in document["url"]


def test_a_token_exports_what_its_owners_browser_does(client, user, sandbox):
    address = f"/boards/sandbox.tex?entry={make_result(user, sandbox, method='Secret').pk}"
    answer = api_of(user).get(address)
    assert answer.text == browser_of(user).get(address).text and "private" in answer["Cache-Control"]
    assert api_of(make_user()).get(address).status_code == client.get(address).status_code == 404
    assert client.get(address, headers={"Authorization": "Bearer wrong"}).status_code == 401


def test_a_row_that_withholds_words_is_last_and_never_bold(client, user, sandbox):
    scores = make_scores(sandbox_benchmark(), skill=3)
    withheld = np.where(scores >= np.sort(scores)[:, [-2]], scores, -np.inf)
    owners.publish(make_result(user, sandbox, npy(withheld), "Short"), user, {})
    make_entry(user, sandbox, "Full", skill=0.3)
    full, short = csv_rows(client, "/boards/sandbox.csv")
    assert float(short["precision"]) > float(full["precision"]) and (full["rank"], short["rank"]) == ("1", "")
    for extension, bold in (("md", "**"), ("tex", r"\textbf")):
        lines = client.get(f"/boards/sandbox.{extension}").text.splitlines()
        assert [bold in line for line in lines if "Full" in line or "Short" in line] == [True, False]


@every_table_format
def test_every_format_says_which_part_and_gives_a_private_result_the_feedback_figures(
    user, hidden, extension
):
    listed, private = make_entry(make_user(), hidden, skill=0), make_result(user, hidden, skill=1.5)
    text = browser_of(user).get(f"/boards/{hidden.slug}.{extension}?entry={listed.pk},{private.pk}").text
    assert "held-back" in text and "feedback" in text
    assert f"{private.evaluation.exact_metrics['map']:.3f}" in text
    assert f"{private.listed_evaluation.exact_metrics['map']:.3f}" not in text


def test_a_feedback_figure_does_not_take_the_bold_from_a_held_back_one(user, hidden):
    listed, private = make_entry(user, hidden, "Listed", 0), make_result(user, hidden, method="Own", skill=3)
    lines = browser_of(user).get(f"/boards/{hidden.slug}.md?entry={listed.pk},{private.pk}").text.splitlines()
    assert ["**" in line for line in lines if line.startswith(("| Listed", "| Own"))] == [True, False]


@every_format
def test_a_cited_export_is_the_same_after_edits_to_its_board_and_papers(client, extension):
    address = (
        f"/boards/corel30k.{extension}?" + client.get("/boards/corel30k.json").json()["url"].split("?")[1]
    )
    before = client.get(address).text
    entry = set_entry(
        Entry.objects.get(board__slug="corel30k"), None, "Test", method="Renamed", features="New"
    )
    change(entry.board, None, "Test", title="Renamed")
    change(Reference.objects.get(key=entry.ref), None, "Test", title="Renamed", year=2020)
    assert client.get(address).text == before != client.get(f"/boards/corel30k.{extension}").text


@every_table_format
def test_without_a_feedback_part_nothing_unlisted_has_figures(user, extension):
    board = make_board("whole", feedback=0, review=True)
    private, waiting = make_result(user, board), make_entry(user, board)
    refused = browser_of(user).get(f"/boards/whole.{extension}?entry={private.pk}")
    assert refused.status_code == 409 and "no figures yet" in refused.text
    text = browser_of(user).get(f"/boards/whole.{extension}?entry={waiting.pk}").text
    assert (
        "My method" in text and f"{waiting.submission.listed_evaluation.exact_metrics['map']:.3f}" not in text
    )


def test_missing_results_are_named_in_the_order_in_which_they_were_chosen(client):
    response = client.get("/boards/corel5k.csv?entry=99999,88888")
    assert response.status_code == 404
    assert "There is no result 99999, 88888 in this table" in response.text
