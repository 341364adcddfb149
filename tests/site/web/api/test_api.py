import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from leaderboard.models import Entry, User
from leaderboard.services.accounts import create_token
from tests.support.making import (
    api_of,
    browser_of,
    make_board,
    make_entry,
    make_result,
    make_user,
    predictions,
    work_off,
)

JSON = {"content_type": "application/json"}


def upload(api, board, content, **fields):
    data = {"board": board, "method": "Mine", "file": SimpleUploadedFile("p.npy", content), **fields}
    return api.post("/api/v1/submissions", data)


def test_a_visitor_reads_every_board_and_all_published_rows(client):
    boards = client.get("/api/v1/boards").json()["boards"]
    tables = {board["slug"]: client.get(f"/api/v1/boards/{board['slug']}").json() for board in boards}
    assert sum(len(table["entries"]) for table in tables.values()) == 159
    mbrm = next(entry for entry in tables["corel5k"]["entries"] if entry["method"] == "MBRM")
    assert (mbrm["origin"], mbrm["metrics"]["nzr"], mbrm["shown"]["map"]) == ("reported", 122, "0.30")
    assert isinstance(mbrm["metrics"]["nzr"], int)
    assert mbrm["derived"] == ["f1"]
    assert [paper["key"] for paper in mbrm["srcs"]] == ["lavrenko2003", "feng2004"]
    assert mbrm["refs"][0]["authors"] == ["S. Feng", "R. Manmatha", "V. Lavrenko"]


def test_following_next_gives_each_row_once(client):
    url, rows = "/api/v1/boards/corel5k?page_size=5&sort=-nzr", []
    while url:
        page = client.get(url).json()
        url, rows = page["next"], rows + page["entries"]
    assert (len({row["id"] for row in rows}), page["count"], rows[0]["method"]) == (33, 33, "CCA-KNN")


def test_an_upload_is_queued_then_scored_with_a_receipt(user, sandbox):
    api = api_of(user)
    response = upload(api, "sandbox", predictions(sandbox))
    assert (response.status_code, response.json()["status"], response.json()["metrics"]) == (
        202,
        "queued",
        None,
    )
    work_off()
    [result] = api.get("/api/v1/submissions").json()["submissions"]
    assert result == api.get(f"/api/v1/submissions/{response.json()['id']}").json()
    assert (result["status"], result["receipt"]["edition"]) == ("scored", "default")
    assert result["receipt"]["sha256"] == user.submissions.get().sha256


@pytest.mark.parametrize(
    ("request_it", "status", "code"),
    [
        (lambda api: api_of(None).get("/api/v1/me"), 401, "unauthenticated"),
        (
            lambda api: api.get("/api/v1/boards", headers={"Authorization": "Bearer no"}),
            401,
            "unauthenticated",
        ),
        (lambda api: api.get("/api/v1/boards/nowhere"), 404, "not_found"),
        (lambda api: api.get("/api/v1/nothing"), 404, "not_found"),
        (lambda api: api.get("/api/v1/boards/corel5k?page=2"), 404, "not_found"),
        (lambda api: api.get(f"/api/v1/entries/{10**30}"), 404, "not_found"),
        (lambda api: api.get("/api/v1/boards/corel5k?sort=charm"), 422, "invalid"),
        (lambda api: api.get("/api/v1/boards/corel5k?page_size=5000"), 422, "invalid"),
        (lambda api: api.get("/api/v1/submissions/7"), 422, "invalid"),
        (lambda api: api.post("/api/v1/me/delete", "{", **JSON), 400, "invalid"),
        (lambda api: api.post("/api/v1/submissions", {"board": "sandbox"}), 422, "invalid"),
        (lambda api: upload(api, "nowhere", b"x"), 422, "invalid"),
        (lambda api: upload(api, "sandbox", b""), 422, "invalid"),
        (lambda api: upload(api, "sandbox", b"x", edition="other"), 422, "invalid"),
        (lambda api: upload(api, "psu", b"x"), 409, "closed"),
    ],
)
def test_every_error_has_one_shape(user, request_it, status, code):
    response = request_it(api_of(user))
    error = response.json()["error"]
    assert (response.status_code, error["code"], set(error)) == (status, code, {"code", "message", "fields"})


def test_cookies_do_not_sign_in_to_the_api(user, reviewed):
    make_entry(user, reviewed)
    assert browser_of(user).get("/api/v1/me").status_code == 401
    assert browser_of(user).get("/api/v1/boards/reviewed").json()["entries"] == []
    assert api_of(user).get("/api/v1/boards/reviewed").json()["entries"][0]["waiting"]


@pytest.mark.parametrize(
    "body",
    [
        {"data": {"anonymous": True, "authors": "Ada"}, **JSON},
        {"data": {"anonymous": "true", "authors": "Ada"}},
        {"data": "anonymous=true&authors=Ada", "content_type": "application/x-www-form-urlencoded"},
        {
            "data": '{"anonymous": true, "authors": "Ada"}',
            "content_type": "application/x-www-form-urlencoded",
        },
    ],
)
def test_details_count_however_they_are_sent(user, sandbox, body):
    entry = api_of(user).post(f"/api/v1/submissions/{make_result(user, sandbox).pk}/publish", **body).json()
    assert (entry["anonymous"], entry["authors"], entry["own"]["state"]) == (True, "", "listed")
    assert Entry.objects.get(pk=entry["id"]).authors == "Ada"


@pytest.mark.parametrize("body", [{}, {"data": "", **JSON}, {"data": {}, **JSON}])
def test_every_detail_is_optional_and_publishing_twice_makes_one_entry(user, sandbox, body):
    url, api = f"/api/v1/submissions/{make_result(user, sandbox).pk}/publish", api_of(user)
    assert api.post(url, **body).json()["id"] == api.post(url, **body).json()["id"] == user.entries.get().pk


@pytest.mark.parametrize(
    "details", [{"anonymus": True}, {"code_url": "javascript:alert(1)"}, {"bibtex": "@x{"}]
)
def test_bad_details_publish_nothing(user, sandbox, details):
    url = f"/api/v1/submissions/{make_result(user, sandbox).pk}/publish"
    assert api_of(user).post(url, details, **JSON).status_code == 422
    assert not user.entries.exists()


def test_an_owner_edits_reveals_and_withdraws(user, sandbox, client):
    entry, api = make_entry(user, sandbox, authors="Ada", anonymous=True, outside_data=False), api_of(user)
    url = f"/api/v1/entries/{entry.pk}"
    api.patch(url, {"description": "Better"}, **JSON)
    seen = client.get(url).json()
    assert [seen[key] for key in ("description", "authors", "outside_data", "own")] == [
        "Better",
        "",
        False,
        None,
    ]
    api.patch(url, {"anonymous": False}, **JSON)
    assert client.get(url).json()["authors"] == "Ada"
    api.post(f"{url}/withdraw")
    assert client.get(url).status_code == 404
    assert [e["own"]["state"] for e in api.get("/api/v1/entries").json()["entries"]] == ["withdrawn"]


def test_a_token_cannot_make_another(user):
    assert api_of(user).post("/api/v1/tokens", {"name": "Cluster"}, **JSON).status_code == 405
    assert user.tokens.count() == 1


def test_tokens_are_used_listed_and_revoked(user, client):
    api, (token, secret) = api_of(user), create_token(user, "Cluster")
    bearer = {"Authorization": f"Bearer {secret}"}
    assert client.get("/api/v1/me", headers=bearer).json()["quotas"]["sandbox"]["left"] == 50
    assert secret not in api.get("/api/v1/tokens").text
    assert api_of(make_user()).delete(f"/api/v1/tokens/{token.pk}").status_code == 404
    assert api.delete(f"/api/v1/tokens/{token.pk}").status_code == 204
    assert client.get("/api/v1/me", headers=bearer).status_code == 401


def test_an_account_is_deleted_only_with_its_address(user):
    api = api_of(user)
    assert api.post("/api/v1/me/delete", {"confirm": "yes"}, **JSON).status_code == 422
    assert api.post("/api/v1/me/delete", {"confirm": user.email}, **JSON).status_code == 204
    assert not User.objects.filter(email=user.email).exists()


def test_the_reference_page_has_every_endpoint_and_loads_nothing_from_elsewhere(client):
    schema, page = client.get("/api/v1/openapi.json").json(), client.get("/api/v1/docs").text
    for path, methods in schema["paths"].items():
        assert all(f"{method.upper()} {path}<" in page for method in methods)
    assert schema["paths"]["/api/v1/boards"]["get"]["security"] == [{"TokenAuth": []}, {}]
    assert not re.search('(src|href)="http', page)


def test_detail_is_given_only_where_the_truth_is_public(user, sandbox, hidden, client):
    public, secret = make_entry(user, sandbox), make_entry(user, hidden)
    detail = client.get(f"/api/v1/entries/{public.pk}/detail").json()
    assert detail == api_of(user).get(f"/api/v1/submissions/{public.submission_id}/detail").json()
    assert sum(word["correct"] > 0 for word in detail["words"]) == public.figures["nzr"]
    assert detail["intervals"]["map"][0] < public.figures["map"] < detail["intervals"]["map"][1]
    for path in (f"entries/{secret.pk}", f"submissions/{secret.submission_id}"):
        assert api_of(user).get(f"/api/v1/{path}/detail").json()["error"]["code"] == "hidden_truth"


def test_a_private_result_is_compared_with_a_listed_entry(user, sandbox, client):
    listed, private = make_entry(make_user(), sandbox, skill=0), make_result(user, sandbox, skill=3)
    url = f"/api/v1/compare?id={private.pk}&id={listed.pk}"
    [pair] = api_of(user).get(url).json()["pairs"]
    gap = next(gap for gap in pair["gaps"] if gap["metric"] == "map")
    assert (pair["a"], gap["significant"], gap["difference"] > 0) == (str(private.pk), True, True)
    assert client.get(url).status_code == 404


@pytest.mark.parametrize(
    "path", ["boards", "boards/sandbox", "references", "submissions", "entries", "me", "tokens"]
)
def test_lists_make_a_constant_number_of_queries(user, sandbox, path, django_assert_num_queries):
    api = api_of(user)
    make_entry(user, sandbox, ref="chen2013")
    api.get(f"/api/v1/{path}")
    with CaptureQueriesContext(connection) as few:
        api.get(f"/api/v1/{path}")
    expected = len(few)
    for key in ("fu2012", "li2003", "liu2009"):
        make_entry(user, sandbox, ref=key)
        make_entry(user, make_board(key))
    with django_assert_num_queries(expected):
        assert api.get(f"/api/v1/{path}").status_code == 200


def test_a_reported_result_is_proposed_and_corrected(user, client, admin):
    api, url = api_of(user), "/api/v1/boards/sandbox/entries"
    paper = {"method": "Theirs", "bibtex": "@misc{a, author={A. Author}, title={A Paper}, year=2020}"}
    for wrong in (
        {"figures": {"precision": 23}},
        {"figures": {"nzr": 9, "presicion": 0.2}},
        {"anonymous": True},
    ):
        assert api.post(url, paper | wrong, **JSON).status_code == 422
    entry = api.post(url, paper | {"figures": {"precision": "0.30", "nzr": 12}}, **JSON).json()
    admin.approve_all()
    api.patch(f"/api/v1/entries/{entry['id']}", {"figures": {"nzr": 13}}, **JSON)
    admin.approve_all()
    entry = client.get(f"/api/v1/entries/{entry['id']}").json()
    assert (entry["shown"]["precision"], entry["metrics"]["nzr"], entry["srcs"][0]["title"]) == (
        "0.30",
        13,
        "A Paper",
    )
    assert "was corrected" in client.get("/api/v1/boards/sandbox/history").json()["events"][0]["what"]
