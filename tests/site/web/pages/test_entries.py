import re

import pytest

from leaderboard.models import Entry, Evaluation, Reference
from leaderboard.services.entries import owners
from tests.support.making import browser_of, make_entry, make_result
from tests.support.tables import set_entry


def page_of(client, entry, query=""):
    return client.get(entry.get_absolute_url() + query).text


def word_rows(text):
    return [
        re.findall(r">([^<]+)<", row)
        for row in re.findall("<tr>.*?</tr>", text.partition('id="words"')[2])[1:]
    ]


def test_a_scored_entry_shows_its_details_and_what_lies_beneath_its_metrics(client, user, sandbox):
    details = {"description": "A <b>model</b>", "code_url": "https://example.org/code", "outside_data": True}
    entry = set_entry(
        make_entry(user, sandbox, ref="mori1999", **details), None, "Test", note="Checked twice"
    )
    text = page_of(client, entry)
    shown = [
        "A &lt;b&gt;model",
        "https://example.org/code",
        "Used in training",
        "Checked twice",
        "Image-to-Word",
    ]
    shown += ["1 scored upload ", entry.evaluation.sha256, "Read as", "95% interval", "Middling", "<polyline"]
    assert [part for part in shown if part not in text] == []
    assert len(word_rows(text)) == 40


@pytest.mark.parametrize(("order", "column"), [("ap", 6), ("-precision", 4), ("-true", 1), ("nonsense", 1)])
def test_the_words_sort_by_any_column(client, user, sandbox, order, column):
    values = [
        float(row[column]) for row in word_rows(page_of(client, make_entry(user, sandbox), f"?sort={order}"))
    ]
    assert values == sorted(values, reverse=order != "ap") and values[0] != values[-1]


def test_a_private_result_has_the_same_detail(user, sandbox):
    text = page_of(browser_of(user), make_result(user, sandbox), "?sort=word")
    assert word_rows(text)[0][0] == "beach" and "95% interval" in text and "/compare/?entry=" in text


def test_hidden_truth_says_why_there_is_no_detail(user, curator, hidden):
    entry = make_entry(user, hidden)
    for text in (page_of(browser_of(curator), entry), page_of(browser_of(user), entry.submission)):
        assert "test labels are hidden" in text
        assert not re.search(r"95% interval|word\d|0\.\d{4}", text)


def test_an_anonymous_entry_shows_nothing_that_names_its_owner_or_file(client, user, sandbox):
    result = make_result(user, sandbox)
    type(result).objects.update(filename="zed.npz")
    Evaluation.objects.update(notices=["The scores are the array “zed_scores”."])
    paper = Reference(title="Zed's paper", authors="Zed, A.", year=2020)
    details = {"anonymous": True, "authors": "Zed", "code_url": "https://zed.example.org/", "ref": paper}
    entry = owners.publish(result, user, details)
    for text in (page_of(client, entry), client.get(f"/compare/?entry={entry.pk}").text):
        assert not re.search(rf"\bzed|{user.email}|{result.pk}", text, re.IGNORECASE)
    assert "zed_scores" in page_of(client, set_entry(entry, None, "Test", anonymous=False))


def test_the_same_method_is_linked_on_other_boards_but_a_namesake_is_not(client, user, sandbox, hidden):
    corel, *others = Entry.objects.filter(method="JEC").order_by("board__position", "id")
    elsewhere = [str(entry.pk) for entry in others if entry.board != corel.board]
    namesake = make_entry(user, sandbox, "JEC")
    masked = make_entry(user, hidden, "JEC", ref=corel.ref, anonymous=True)
    assert re.findall(r'href="/entries/(\d+)/"', page_of(client, corel)) == elsewhere != []
    assert "Other boards" not in page_of(client, namesake) + page_of(client, masked)


def test_a_merged_entry_leads_to_the_one_that_stayed(client, user, sandbox):
    first, second, last = (make_entry(user, sandbox) for _ in range(3))
    set_entry(first, None, "Test", state="merged", merged_into=second)
    set_entry(second, None, "Test", state="merged", merged_into=last)
    assert client.get(first.get_absolute_url())["Location"] == last.get_absolute_url()
    set_entry(second, None, "Test", anonymous=True)
    assert client.get(second.get_absolute_url()).status_code == 404
    set_entry(last, None, "Test", state="merged", merged_into=first)
    set_entry(second, None, "Test", anonymous=False)
    assert client.get(first.get_absolute_url()).status_code == 404
