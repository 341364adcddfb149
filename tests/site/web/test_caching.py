import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import AnonymousUser
from django.http import HttpResponse

from leaderboard.core import memo
from leaderboard.core.errors import Refusal
from leaderboard.web import caching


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
