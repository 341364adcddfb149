import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from leaderboard.core import disclosure, memo
from leaderboard.core.errors import Refusal
from leaderboard.core.memo import Memo
from leaderboard.reports.comparison.pairs import compare
from leaderboard.services.entries import owners
from tests.support.making import make_entry


def test_those_who_queue_for_one_value_share_one_computation(request):
    values, started, calls = Memo(request.node.name, kept=5), threading.Barrier(8), []

    def ask(_):
        started.wait()
        return values.get([b"a"], lambda: calls.append(1) or "value")

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(ask, range(8))) == ["value"] * 8
    assert calls == [1]


def test_inputs_are_told_apart_by_where_they_divide(request):
    values = Memo(request.node.name, kept=5)
    assert [values.get([b"a", b"bc"], lambda: 1), values.get([b"ab", b"c"], lambda: 2)] == [1, 2]


def test_a_failure_frees_the_turn_and_a_long_wait_is_refused(request, monkeypatch):
    monkeypatch.setattr(memo, "LONGEST_WAIT", 0)
    values = Memo(request.node.name, kept=5)
    with pytest.raises(ZeroDivisionError):
        values.get([b"a"], lambda: 1 / 0)
    assert values.get([b"a"], lambda: 1) == 1
    with values.turn, pytest.raises(Refusal, match="busy"):
        values.get([b"b"], lambda: 2)


def test_a_pair_is_tested_once_and_its_verdict_goes_when_a_row_is_withdrawn(user, hidden, monkeypatch):
    a, b = make_entry(user, hidden, skill=2), make_entry(user, hidden, skill=0)
    ids = [str(a.pk), str(b.pk)]
    first = [gap.significant for gap in compare(user, ids).pairs[0].gaps]
    monkeypatch.delattr(disclosure, "paired_test")
    assert any(first) and [gap.significant for gap in compare(user, ids[::-1]).pairs[0].gaps] == first
    owners.withdraw(a, user)
    assert compare(user, ids).pairs[0].no_test
