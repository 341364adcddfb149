import pytest

from tests.support.making import api_of, browser_of, make_entry

JSON = {"content_type": "application/json"}


@pytest.mark.parametrize(
    "body",
    [r'{"method": "\ud800"}', r'{"description": "a\udfffb"}', r'{"bibtex": "@misc{a,title={\ud800}}"}'],
)
def test_half_a_surrogate_pair_is_refused_with_its_cause(user, sandbox, body):
    response = api_of(user).patch(f"/api/v1/entries/{make_entry(user, sandbox).pk}", body, **JSON)
    assert response.status_code == 400
    assert "surrogates" in response.json()["error"]["message"]


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        (" Tag\u00adProp\t σML\n", "TagProp σML"),
        ("\u202eNet\x1b\x00", "Net"),
        ("می\u200cرود 🧑\u200d🔬", "می\u200cرود 🧑\u200d🔬"),
        ("\u200b \u200d", None),
    ],
)
def test_a_name_keeps_only_what_can_be_seen(user, sandbox, typed, kept):
    response = api_of(user).patch(
        f"/api/v1/entries/{make_entry(user, sandbox).pk}", {"method": typed}, **JSON
    )
    assert (response.status_code, response.json().get("method")) == (200 if kept else 422, kept)


def test_a_description_that_the_browser_allows_fits(user, sandbox):
    entry = make_entry(user, sandbox)
    lines = ["x" * 99] * 20
    browser_of(user).post(f"/entries/{entry.pk}/edit/", {"method": "M", "description": "\r\n".join(lines)})
    entry.refresh_from_db()
    assert entry.description == "\n".join(lines)


@pytest.mark.parametrize("body", ["method=New", ' {"method": "New"}'])
def test_an_edit_counts_as_curl_sends_it(user, sandbox, body):
    url = f"/api/v1/entries/{make_entry(user, sandbox).pk}"
    assert api_of(user).patch(url, body, "application/x-www-form-urlencoded").json()["method"] == "New"


@pytest.mark.parametrize("figure", [True, [0.3]])
def test_what_is_no_number_is_no_figure(user, figure):
    paper = {"paper_title": "T", "paper_authors": "A. Author", "paper_year": 2020}
    details = {"method": "M", "figures": {"precision": figure}, **paper}
    response = api_of(user).post("/api/v1/boards/sandbox/entries", details, **JSON)
    assert "precision" in response.json()["error"]["fields"]


def test_the_api_takes_the_address_that_the_filter_form_makes(client):
    query = "q=&origin=&year_from=2014&year_to=&outside_data=&show=&as_of="
    assert client.get(f"/api/v1/boards/corel5k?{query}").json()["count"] == 10
