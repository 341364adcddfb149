"""What owners, participants and curators do, on boards of 30 and of 10,000 entries.

python -m benchmarks.actions [--postgresql]

Requests go through Django's test client, so the times leave out the web server.
"""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from .sites import site_in_process
from .timing import duration, print_setting, print_table

SIZES = (30, 10_000)
JSON = "application/json"
PAPER = {"paper_title": "A method", "paper_authors": "Ada Byron", "paper_year": 2024, "paper_venue": "CVPR"}

Timer = Callable[[str, Callable[[], Any]], Any]


def as_owner(timed: Timer, board: Any) -> None:
    from tests.support.making import api_of, browser_of, make_result, make_user

    user = make_user()
    api, browser, result = api_of(user), browser_of(user), make_result(user, board)
    page = f"/submissions/{result.pk}/"
    timed("the upload form", partial(browser.get, "/submit/"))
    timed("a result's page", partial(browser.get, page))
    timed("its intervals, API", partial(api.get, f"/api/v1{page}detail"))
    timed("the form to publish it", partial(browser.get, f"{page}publish/"))
    entry = timed("publishing it", partial(api.post, f"/api/v1{page}publish", PAPER, JSON)).json()["id"]
    address = f"/api/v1/entries/{entry}"
    timed("editing it", partial(api.patch, address, {"anonymous": True}, JSON))
    timed("withdrawing it", partial(api.post, f"{address}/withdraw"))
    timed("the form to propose a row", partial(browser.get, f"/boards/{board.slug}/propose/"))
    row = {**PAPER, "method": "Proposed", "figures": {"precision": "0.30"}}
    timed("proposing one", partial(api.post, f"/api/v1/boards/{board.slug}/entries", row, JSON))
    timed("my submissions", partial(browser.get, "/submissions/"))
    timed("my account", partial(browser.get, "/account/"))


def as_curator(timed: Timer, board: Any) -> None:
    from tests.support.curating import Curator, last_change
    from tests.support.making import make_user

    curator, entries = Curator(make_user(curator=True)), list(board.entries.listed()[:100])
    timed("approving a row", curator.approve_all)
    timed("editing a row", partial(curator.open_form(entries[-1]), note="Corrected"))
    timed("hiding up to 100 rows", partial(curator.act, "hide", *entries))
    assert board.entries.filter(state="hidden", note="Corrected").exists()
    timed("undoing that", partial(curator.undo, last_change(entries[0])))
    lines = [f"{board.slug},Imported {n},carneiro2007,0.25" for n in range(board.entries.count() // 6)]
    imported = timed("previewing and importing a sixth as many rows", partial(curator.import_rows, *lines))
    timed("undoing the import", partial(curator.undo, last_change(imported[0])))
    assert set(board.entries.values_list("state", flat=True)) == {"listed", "withdrawn", "retracted"}
    timed("the Truth page", partial(curator.get, f"truth/{board.slug}/"))


def in_a_challenge(timed: Timer, size: int, slug: str) -> None:
    from leaderboard.models import Participant, Placing
    from leaderboard.services.challenges import standings
    from tests.support.challenges import enter, make_challenge, pass_closing_time
    from tests.support.crowds import make_participants
    from tests.support.making import api_of, browser_of, make_user

    board, user = make_challenge(slug), make_user()
    make_participants(board, size // 10, uploads=5)
    api, address = api_of(user), f"/api/v1/boards/{slug}"
    timed("joining a challenge", partial(api.post, f"{address}/join", {"name": "Us", "accept": True}, JSON))
    result = timed("scoring an upload and updating its table", partial(enter, user, board, "Ours"))
    timed("the worker's look at it, every 3 s", standings.catch_up)
    timed("a participant's view of it", partial(browser_of(user).get, f"/boards/{slug}/"))
    timed("choosing a final entry", partial(api.post, f"/api/v1/submissions/{result.pk}/final"))
    pass_closing_time(board)
    timed("closing it, and testing its leader", standings.catch_up)
    assert Placing.objects.filter(board=board).count() == Participant.objects.filter(board=board).count()


def measure(size: int, slug: str) -> dict[str, float]:
    from scoring.synthetic import make_benchmark
    from tests.support.crowds import make_crowd
    from tests.support.making import make_board

    times = {}

    def timed(name: str, action: Callable[[], Any]) -> Any:
        start = time.perf_counter()
        answer = action()
        times[name] = time.perf_counter() - start
        assert getattr(answer, "status_code", 200) < 300, (name, answer.text)
        return answer

    board = make_board(slug, hidden=False, benchmark=make_benchmark(images=500, words=260))
    make_crowd(board, size)
    as_owner(timed, board)
    as_curator(timed, board)
    in_a_challenge(timed, size, f"{slug}-cup")
    return times


def rows() -> Iterator[list[str]]:
    measure(SIZES[0], "warming-up")
    small, large = (measure(size, f"board-{size}") for size in SIZES)
    for name in small:
        yield [name, duration(small[name]), duration(large[name]), f"{large[name] / small[name]:.1f}x"]


def main() -> None:
    with site_in_process(postgresql="--postgresql" in sys.argv):
        from django.test.utils import setup_test_environment

        from leaderboard.core.heap import settle_heap

        setup_test_environment()
        settle_heap()
        print_setting("django")
        title = "One run each. A challenge has a tenth as many participants, with five uploads each"
        print_table(title, ["action", *(f"{size:,} entries" for size in SIZES), "ratio"], rows())


if __name__ == "__main__":
    main()
