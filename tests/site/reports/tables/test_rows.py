import numpy as np
import pytest

from leaderboard.reports.tables.page import standing
from leaderboard.services.entries import owners
from leaderboard.services.literature.sandbox import sandbox_benchmark
from scoring.synthetic import make_benchmark, make_scores
from tests.support.making import make_board, make_entry, make_result, npy
from tests.support.tables import methods, report, rows


def withholding(user, board, method, skill):
    """A result that gives each image only its three best words."""
    scores = make_scores(sandbox_benchmark(), skill=skill)
    scores[scores < np.sort(scores, axis=1)[:, [-3]]] = -np.inf
    return make_result(user, board, npy(scores), method)


def test_a_row_that_withholds_words_stands_below_with_no_rank_bold_or_lead(client, user, sandbox):
    for method, skill in (("short", 3), ("shorter but better", 9)):
        owners.publish(withholding(user, sandbox, method, skill), user, {})
    make_entry(user, sandbox, "full", skill=0.5)
    report(sandbox, "no F1", map="0.001")
    full, _, better, short = table = rows("sandbox")
    assert [(row.method, row.rank) for row in table] == [
        *(("full", 1), ("no F1", None)),
        *(("shorter but better", None), ("short", None)),
    ]
    assert better.metrics["f1"] > short.metrics["f1"] > full.metrics["f1"]
    assert all(cell.best for cell in full.cells) and not any(cell.best for cell in better.cells + short.cells)
    assert methods("sandbox", sort="-precision") == ["full", "no F1", "shorter but better", "short"]
    assert methods("sandbox", sort="f1") == ["full", "no F1", "short", "shorter but better"]
    assert methods("sandbox", show="best") == ["full", "no F1"]
    assert "shorter" not in client.get("/").text + client.get("/boards/sandbox/charts/by-year.svg").text
    assert [row["rank"] for row in client.get("/api/v1/boards/sandbox").json()["entries"]] == [1, *[None] * 3]


def test_only_ranked_rows_count_in_where_a_result_would_stand(user, sandbox):
    short = withholding(user, sandbox, "short", 9)
    assert standing(short) is None
    owners.publish(short, user, {})
    make_entry(user, sandbox, "weak", skill=0)
    found = standing(make_result(user, sandbox))
    assert (found.rank, found.total, found.above, found.below.method) == (1, 2, None, "weak")


@pytest.mark.parametrize("view", [{"sort": "method"}, {"sort": "f1"}, {"q": "tagprop"}])
def test_a_row_keeps_its_rank_through_sorting_and_searching(view):
    ranks = {row.id: row.rank for row in rows("corel5k")}
    assert list(ranks.values())[:20] == list(range(1, 21))
    assert {row.id: row.rank for row in rows("corel5k", **view)}.items() <= ranks.items()


def test_filters_rank_the_rivals_among_themselves_on_the_page_and_in_exports(client):
    rivals = {"features": "ResNet-101", "input_size": "448"}
    ranks = {row.method: row.rank for row in rows("coco2014", **rivals)}
    assert list(ranks.values()) == list(range(1, 10))
    assert [(row.method, row.rank) for row in rows("coco2014", q="MCAR", **rivals)] == [("MCAR", 5)]
    exported = client.get("/boards/coco2014.json", rivals).json()["entries"]
    assert {entry["method"]: entry["rank"] for entry in exported} == ranks
    assert "among those that pass the filters" in client.get("/boards/coco2014/", rivals).text


def test_a_waiting_row_takes_no_rank_or_bold_from_a_listed_one(user, reviewed):
    report(reviewed, "listed", precision="0.01", recall="0.01")
    make_entry(user, reviewed, "waiting", skill=3)
    found = [(row.method, row.rank, row.cell("f1").best) for row in rows("reviewed", user)]
    assert found == [("waiting", None, False), ("listed", 1, True)]


def test_percentages_keep_their_digits_and_an_f1_is_derived_only_where_none_was_printed():
    board = make_board("modern", benchmark=make_benchmark(images=60, words=12), protocol_key="multilabel")
    report(board, "paper", map="83.05", cp="80.0", cr="60.0", cf1="70.1", op="80.0", **{"or": "60.0"})
    [row] = rows("modern")
    shown = [(cell.text, cell.derived) for cell in map(row.cell, ("map", "cf1", "of1"))]
    assert shown == [("83.05", False), ("70.1", False), ("68.6", True)]
    assert (row.metrics["map"], row.metrics["cf1"]) == (0.8305, 0.701)
