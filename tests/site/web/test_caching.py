import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import AnonymousUser
from django.http import HttpResponse

from leaderboard.core import memo
from leaderboard.core.errors import Refusal
from leaderboard.web import caching
from leaderboard.web.api.root import api
from tests.support.making import make_entry


def test_a_view_is_busy_for_one_board_and_free_for_the_others(rf, monkeypatch):
    monkeypatch.setattr(memo, "LONGEST_WAIT", 0)

    @caching.one_at_a_time
    def view(request, slug, meanwhile=None):
        return view(request, slug=meanwhile) if meanwhile else slug

    assert view(rf.get("/"), slug="a", meanwhile="b") == "b"
    with pytest.raises(Refusal, match="busy") as refused:
        view(rf.get("/"), slug="a", meanwhile="a")
    assert refused.value.status == 503
    assert view(rf.get("/"), slug="a") == "a"


def test_a_refused_turn_is_explained_on_pages_and_in_the_api(client, user, sandbox, monkeypatch):
    entry, taken = f"/entries/{make_entry(user, sandbox).pk}", threading.Lock()
    board = f"/boards/{sandbox.slug}"
    monkeypatch.setattr(memo, "LONGEST_WAIT", 0)
    monkeypatch.setattr(caching, "taking_turn", lambda turn, kind: memo.taking_turn(taken, kind))
    with taken:
        pages = [client.get(address) for address in (f"{board}/", f"{board}.csv", f"{entry}/")]
        answers = [client.get(f"/api/v1{it}") for it in (board, entry, f"{entry}/detail", "/openapi.json")]
    for response in pages + answers:
        assert (response.status_code, response["Retry-After"]) == (503, "0")
        assert "The site is busy with other requests like this one." in response.text
    assert {answer.json()["error"]["code"] for answer in answers} == {"busy"}
    assert 503 in api.get_openapi_schema()["paths"]["/api/v1/boards/{slug}"]["get"]["responses"]


def test_visitors_who_miss_the_cache_together_share_one_page(rf, monkeypatch):
    monkeypatch.setattr(caching, "_tables_version", lambda: "together")
    missed, calls, taking_turn = threading.Barrier(8), [], caching.taking_turn

    def once_all_have_missed(*arguments):
        missed.wait(30)
        return taking_turn(*arguments)

    monkeypatch.setattr(caching, "taking_turn", once_all_have_missed)
    view = caching.cached_for_visitors(lambda request: calls.append(1) or HttpResponse("table"))
    (request := rf.get("/")).user = AnonymousUser()
    with ThreadPoolExecutor(8) as pool:
        assert [response.text for response in pool.map(view, [request] * 8)] == ["table"] * 8
    assert calls == [1]
