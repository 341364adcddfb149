"""What other visitors wait while the site does its heaviest work. Exits with 1 if any is refused.

python -m benchmarks.stalls [charts] [closing] [truth] [comparison] [crowd] [scoring]
"""

import itertools
import random
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import httpx
import psutil

from scoring.benchmarks.stored import pack
from scoring.synthetic import make_benchmark, make_scores
from tests.support.faulty import FAULTY
from tests.support.live import Site, Visitor
from tests.support.services import eventually

from .sites import SITES, new_site, npy
from .timing import duration, print_setting, print_table

LONG = {"images": 107_859, "words": 5_018, "train_images": 161_789}
PREVIEW_TRAIN_IMAGES = 1_050_000
SMALL = make_benchmark(images=100, words=20)
# Enough images for every word to have one, since only such words are compared.
WIDE = make_benchmark(images=6_500, words=20_000)
CROWD = 10_000
CROWD_VIEWS = {
    "board pages": "/boards/psu/?page=1{}",
    "searches": "/boards/psu/?q=team+{}",
    "API searches": "/api/v1/boards/psu?q=team+{}",
    "exports": "/boards/psu.tex?unused={}",
    "tables across datasets": "/across/?board=psu,corel5k&page=1{}",
}
CHART_BOARDS = ("corel5k", "iaprtc12", "espgame", "coco2014")
LONGEST_CASE_SECONDS = 300
_seeds = itertools.count(1)

Load = Callable[[], object]


def get_all(site: Site, addresses: list[str], status: int = 200) -> None:
    """Ask for all at once. One that waits too long for its turn is put off, and asked for again."""
    with httpx.Client(base_url=site.url, timeout=60, trust_env=False) as client:

        def get(address: str) -> int:
            for _ in range(5):
                if "Retry-After" not in (answer := client.get(address)).headers:
                    break
            return answer.status_code

        with ThreadPoolExecutor(len(addresses)) as pool:
            statuses = set(pool.map(get, addresses))
    assert statuses == {status}, statuses


def wide_triples(seed: int) -> bytes:
    """As many scores as there are true pairs, and half of them for other words."""
    draw, test = random.Random(seed), WIDE.test
    words = (word if draw.random() < 0.5 else draw.randrange(len(WIDE.words)) for word in test.words)
    pairs = sorted(set(zip(test.rows, words, strict=True)))
    return "".join(f"{test.names[row]},{WIDE.words[word]},{draw.random()}\n" for row, word in pairs).encode()


def close_late(site: Site, count: int) -> None:
    with site.closing_late(count):
        time.sleep(5)


def is_idle(site: Site) -> bool:
    return not site.sql(
        "SELECT 1 FROM leaderboard_task WHERE status = 'pending' "
        "UNION SELECT 1 FROM leaderboard_edition WHERE next_truth_id IS NOT NULL"
    )


def preview_truth(site: Site, curator: Visitor, truth: bytes) -> None:
    fields = {"edition": "default", "why": "Corrected", "csrfmiddlewaretoken": curator.cookies["csrftoken"]}
    page = curator.post("/admin/truth/long/", data=fields, files={"file": ("truth.zip", truth)})
    eventually(partial(is_idle, site), LONGEST_CASE_SECONDS)
    assert f"{LONG['images']:,}" in curator.get(page.url).text


def check_strictly(site: Site) -> None:
    time.sleep(45)  # Longer than a heartbeat counts.
    assert site.get("/healthz?strict").status_code == 200


def cases(site: Site, wanted: Callable[[str], bool]) -> Iterator[tuple[str, Load]]:
    """Each case's name and load. What comes before a `yield` prepares it, and is not measured."""
    api = site.api("busy@example.org", "--curator")
    yield "nothing else", partial(time.sleep, 2)
    if wanted("charts"):
        views = ("by-year.svg", "by-year.pdf", "precision-recall.svg", "precision-recall.pdf")
        themes = ("", "?theme=dark")
        charts = [f"/boards/{b}/charts/{v}{t}" for b, v, t in itertools.product(CHART_BOARDS, views, themes)]
        yield f"{len(charts)} charts at once", partial(get_all, site, charts)
    if wanted("closing"):
        for count in (60, 500):
            yield f"{count} clients closing late, for 5 s", partial(close_late, site, count)
    if wanted("truth"):
        for version in range(1, 5):
            (path := site.folder / "long.zip").write_bytes(pack(make_benchmark(**LONG, seed=version)))
            command = partial(site.manage, "import_benchmark", "long", path, "--truth", "public")
            yield f"truth of {LONG['images']:,} images, version {version}", command
        password = site.manage("create_curator", "head@example.org").stdout.split()[-1]
        (curator := Visitor(site)).submit("/accounts/login/", login="head@example.org", password=password)
        truth = pack(make_benchmark(**LONG | {"train_images": PREVIEW_TRAIN_IMAGES}))
        yield f"a preview of it, {len(truth) / 1e6:.0f} MB", partial(preview_truth, site, curator, truth)
        files = "/boards/long/files/default"
        for name, turn in itertools.product(("example.csv", "public.zip"), ("first", "again")):
            yield f"its {name}, {turn}", partial(get_all, site, [f"{files}/{name}"])
        yield "a 404 beside them", partial(get_all, site, [f"{files}/nothing.csv"], 404)
    if wanted("comparison"):
        results = [api.score("wide", wide_triples(seed)) for seed in range(5)]
        entries = [api.post(f"/submissions/{result['id']}/publish").json()["id"] for result in results]
        address = "/compare/?" + "&".join(f"entry={entry}" for entry in entries)
        words = len(WIDE.evaluated_words)
        yield f"five entries compared on {words:,} words", partial(get_all, site, [address])
    if wanted("crowd"):
        crowd = f"make_crowd(Board.objects.get(slug='psu'), {CROWD})"
        site.manage("shell", "-c", f"from tests.support.crowds import make_crowd; {crowd}")
        yield f"a page of {CROWD:,} entries' history", partial(get_all, site, ["/boards/psu/history/"])
        for name, address in CROWD_VIEWS.items():
            addresses = [address.format(number) for number in range(32)]
            yield f"32 {name} of them at once", partial(get_all, site, addresses)
    if wanted("scoring"):
        for _ in site.scorers():
            api.upload("small", npy(make_scores(SMALL, seed=next(_seeds))), "hang").raise_for_status()
        yield "every scoring process busy, for 45 s", partial(check_strictly, site)


def web_megabytes(processes: list[psutil.Process]) -> int:
    with suppress(psutil.Error):
        # Its resident size would count SQLite's file once for each connection that maps it.
        return max(process.memory_full_info().pss for process in processes) // 2**20
    raise AssertionError("a web process was killed")


def watch(site: Site, token: str, load: Load) -> tuple[list[object], int]:
    """While `load` runs: its time, the longest waits of three visitors, and how many were refused."""
    no_reuse, processes = httpx.Limits(max_keepalive_connections=0), site.web_processes()
    client = httpx.Client(base_url=site.url, limits=no_reuse, timeout=60, trust_env=False)

    def upload() -> httpx.Response:
        file = {"file": npy(make_scores(SMALL, seed=next(_seeds)))}
        fields, bearer = {"board": "small", "method": "Meanwhile"}, {"Authorization": f"Bearer {token}"}
        return client.post("/api/v1/submissions", data=fields, files=file, headers=bearer)

    def repeat(visit: Callable[[], httpx.Response], pause: float) -> list[httpx.Response]:
        answers = [visit()]
        while not running.done() and time.perf_counter() - start < LONGEST_CASE_SECONDS:
            time.sleep(pause)
            answers.append(visit())
        return answers

    def timed() -> float:
        load()
        return time.perf_counter() - start

    visits = [(partial(client.get, "/"), 0.05), (partial(client.get, "/healthz"), 0.05), (upload, 0.5)]
    with client, ThreadPoolExecutor(4) as pool:
        client.get("/")
        start, running = time.perf_counter(), pool.submit(timed)
        visitors = [pool.submit(repeat, *visit) for visit in visits]
        answers = [visitor.result() for visitor in visitors]
    waits = [duration(max(answer.elapsed.total_seconds() for answer in each)) for each in answers]
    refused = sum(answer.is_error for each in answers for answer in each)
    return [duration(running.result()), *waits, refused, web_megabytes(processes)], refused


def main() -> None:
    print_setting("django", "gunicorn")
    refusals = []

    def rows(site: Site) -> Iterator[list[object]]:
        token = site.api().token
        for name, load in cases(site, lambda word: word in sys.argv[1:] or not sys.argv[1:]):
            figures, refused = watch(site, token, load)
            assert not site.sql("SELECT 1 FROM leaderboard_submission WHERE status IN ('failed', 'rejected')")
            refusals.append(refused)
            yield [name, *figures]

    for title, embedded in SITES.items():
        with new_site({"small": SMALL, "wide": WIDE}, embedded=embedded, **FAULTY) as (site, _), site:
            eventually(lambda site=site: site.health()["status"] == "ok")
            headings = ["case", "takes", "home page", "/healthz", "an upload", "refused", "web process, MB"]
            print_table(f"Longest waits meanwhile, {title}", headings, rows(site))
    sys.exit(any(refusals))


if __name__ == "__main__":
    main()
