"""Every page, export and chart on boards of 30 and 10,000 entries, under the site's gunicorn settings.

python -m benchmarks.pages [--postgresql] [WORD...]

With words, it times only the pages that have one of them in their name, such as “export” or “warm”.
"""

import itertools
import statistics
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import httpx

from tests.support.services import eventually, free_port

from .load import throughput
from .sites import site_in_process
from .timing import best_time, duration, print_setting, print_table

SIZES = {"small": 30, "large": 10_000}
ROUNDS, ROUND_SECONDS = 40, 0.25
WORDS = [word for word in sys.argv[1:] if word != "--postgresql"]
SITE_PAGES = (
    *("/", "/metrics/", "/references/", "/references.bib", "/how-to-submit/", "/compare/", "/across/"),
    *("/api/v1/boards", "/api/v1/references", "/api/v1/openapi.json", "/healthz"),
)
CURATORS_PAGES = (
    *("/status/", "/admin/", "/admin/review/", "/admin/changes/"),
    *(f"/admin/leaderboard/{it}/" for it in ("entry", "submission", "reference", "board", "dataset", "user")),
)
_fresh = itertools.count()


def fill(slug: str) -> dict[str, str]:
    """Makes a board of Corel5k's size, a multi-label one and a challenge. Returns their addresses by name."""
    from django.utils import timezone

    from leaderboard.models import Entry
    from leaderboard.reports.exports.formats import FORMATS
    from scoring.synthetic import make_benchmark
    from tests.support.crowds import make_crowd, make_ranked_crowd
    from tests.support.making import make_board

    benchmark = make_benchmark(images=500, words=260, train_images=4500)
    entries = make_crowd(make_board(slug, hidden=False, benchmark=benchmark), SIZES[slug])
    make_crowd(make_board(f"{slug}-wide", hidden=False, protocol_key="multilabel"), SIZES[slug])
    make_ranked_crowd(make_board(f"{slug}-cup"), SIZES[slug])
    make_crowd(make_board(f"{slug}-queue"), SIZES[slug] // 10, state="waiting")
    scored = [f"entry={entry.pk}" for entry in entries if entry.origin == "scored"]
    # Today's table is read from the entries, and only an earlier one from their history.
    yesterday = timezone.now() - timedelta(days=1)
    Entry.history.filter(board__slug=slug).update(history_date=yesterday)
    board, both = f"/boards/{slug}", f"board={slug}&board=corel5k"
    return {
        "board": f"{board}/",
        "board, last page": f"{board}/?page=200",
        "board, sorted by MAP": f"{board}/?sort=-map",
        "board, searched": f"{board}/?q=team+1",
        "board, best of each submitter": f"{board}/?show=best",
        "board, as of a day": f"{board}/?as_of={yesterday.date()}",
        "multi-label board": f"{board}-wide/",
        "multi-label board, one set-up": f"{board}-wide/?features=ResNet-101&input_size=448",
        "API table": f"/api/v1{board}",
        "history": f"{board}/history/",
        "history, API": f"/api/v1{board}/history",
        "feed": f"{board}/feed.atom",
        "entry": entries[0].get_absolute_url(),
        "entry, API": f"/api/v1/entries/{entries[0].pk}",
        "entry's detail, API": f"/api/v1/entries/{entries[0].pk}/detail",
        "compare, the picker": f"/compare/?board={slug}",
        "compare two": "/compare/?" + "&".join(scored[:2]),
        "compare five": "/compare/?" + "&".join(scored[:5]),
        "compare two, API": f"/api/v1/compare?id={entries[0].pk}&id={entries[2].pk}",
        "across datasets": f"/across/?{both}&" + "&".join(scored[:5]),
        "challenge's rules": f"{board}-cup/rules/",
        "challenge's ranking": f"{board}-cup/ranking/",
        "challenge's ranking, API": f"/api/v1{board}-cup/ranking",
        **{f"export .{extension}": f"{board}.{extension}" for extension in FORMATS},
        "export .tex, five rows": f"{board}.tex?" + "&".join(scored[:5]),
        "export .csv, multi-label": f"{board}-wide.csv",
        "export .csv, as of a day": f"{board}.csv?as_of={yesterday.date()}",
        "export .csv, across datasets": f"/across.csv?{both}",
        "export .csv, challenge's ranking": f"{board}-cup/ranking.csv",
        **{
            f"chart {name}.{extension}": f"{board}/charts/{name}.{extension}"
            for name in ("by-year", "precision-recall")
            for extension in ("svg", "pdf")
        },
    }


@contextmanager
def serving() -> Iterator[httpx.Client]:
    address = f"127.0.0.1:{free_port()}"
    command = ["gunicorn", "-c", "python:leaderboard.gunicorn", "--bind", address, "benchmarks.pages_site"]
    with subprocess.Popen([sys.executable, "-m", *command]) as server:
        try:
            with httpx.Client(base_url=f"http://{address}", timeout=60, trust_env=False) as client:
                eventually(lambda: client.get("/"), ignoring=httpx.TransportError)
                yield client
        finally:
            server.terminate()


def uncached(client: httpx.Client, address: str) -> float:
    """A parameter that the site ignores makes each address a new one. A curator's pages are never cached."""

    def fetch() -> None:
        fresh = "" if address in CURATORS_PAGES else f"{'&' if '?' in address else '?'}fresh={next(_fresh)}"
        client.get(address + fresh).raise_for_status()

    fetch()
    return best_time(fetch, budget=1.5)


def warm_against_constant(client: httpx.Client, folder: Path, slug: str) -> list[str]:
    paths, port = (f"/boards/{slug}/", f"/constant/{slug}/"), client.base_url.port or 80
    (folder / f"{slug}.html").write_bytes(page := client.get(paths[0]).content)
    assert client.get(paths[1]).content == page
    # Taking turns spreads the machine's noise over both. The first round warms each worker.
    rounds = [[throughput(port, path, ROUND_SECONDS) for path in paths] for _ in range(ROUNDS + 1)][1:]
    # Means, since a round's connections land by chance on one worker or on both, and a median would jump.
    board, constant = (statistics.mean(rate for rate, _ in side) for side in zip(*rounds, strict=True))
    load = max(share for both in rounds for _, share in both)
    return [f"{SIZES[slug]:,}", f"{board:,.0f}", f"{constant:,.0f}", f"{board / constant:.2f}", f"{load:.0%}"]


def small_against_large(client: httpx.Client, name: str, addresses: list[str]) -> list[str]:
    small, large = (uncached(client, address) for address in addresses)
    return [name, duration(small), duration(large), f"{large / small:.1f}x"]


def wanted(names: Iterable[str]) -> list[str]:
    return [name for name in names if not WORDS or any(word in name for word in WORDS)]


def print_times(client: httpx.Client, who: str, addresses: Iterable[str]) -> None:
    if rows := [[address, duration(uncached(client, address))] for address in wanted(addresses)]:
        print_table(f"Uncached, for {who}, with all these boards on the site", ["page", "time"], rows)


def measure(folder: Path) -> None:
    from django.db import connection

    from tests.support.making import browser_of, make_user

    small, large = map(fill, SIZES)
    if connection.vendor == "postgresql":
        # As autovacuum would have by the time a board is this large.
        connection.cursor().execute("VACUUM ANALYZE")
    print_setting("django", "gunicorn", "matplotlib")
    print(connection.display_name)
    with serving() as client:
        if wanted(["warm"]):
            print_table(
                "A visitor's warm board page, against a constant view of the same bytes",
                ["entries", "board, per second", "constant, per second", "ratio", "client's use of a core"],
                (warm_against_constant(client, folder, slug) for slug in SIZES),
            )
        print_table(
            "Uncached",
            ["page", *(f"{size:,} entries" for size in SIZES.values()), "ratio"],
            (small_against_large(client, name, [small[name], large[name]]) for name in wanted(small)),
        )
        print_times(client, "a visitor", SITE_PAGES)
        session = browser_of(make_user(curator=True)).cookies
        client.cookies.update({name: cookie.value for name, cookie in session.items()})
        print_times(client, "a curator", CURATORS_PAGES)


def main() -> None:
    with site_in_process(postgresql="--postgresql" in sys.argv) as folder:
        measure(folder)


if __name__ == "__main__":
    main()
