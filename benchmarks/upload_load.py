"""A site under uploads: the web processes' memory, a reader's wait, and uploads a minute.

python -m benchmarks.upload_load
"""

import io
import statistics
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from scoring.synthetic import make_benchmark, make_scores
from tests.support.faults import begin_upload
from tests.support.live import Api, Site
from tests.support.services import eventually

from .sites import SITES, forget_uploads, new_site
from .timing import duration, print_setting, print_table

BOARDS = {
    "small": make_benchmark(images=500, words=260),
    "large": make_benchmark(images=35_817, words=442, categories=600),
}
SLOW_UPLOADS, CLIENTS = 200, 8


def savetxt(scores: np.ndarray) -> bytes:
    np.savetxt(text := io.BytesIO(), scores)
    return text.getvalue()


def write_large(path: Path) -> None:
    """PSU's 537 MB. Its rows repeat, which saves time here and none in scoring."""
    block = savetxt(np.random.default_rng(0).random((35_817 // 3, 600)))
    path.write_bytes(block * 3)


def upload_large(api: Api, path: Path, variant: int) -> str:
    with path.open("r+b") as file:
        file.write(b"%d" % variant)
        return api.upload("large", file).raise_for_status().json()["id"]


def memory_growth(site: Site, work: Future[object]) -> str:
    processes = site.web_processes()
    before = peak = sum(process.memory_info().rss for process in processes)
    while not work.done():
        peak = max(peak, sum(process.memory_info().rss for process in processes))
        time.sleep(0.02)
    return f"{(peak - before) / 1e6:.0f} MB"


def page_wait(site: Site, work: Future[object]) -> str:
    times = []
    with Api(site.url, "") as visitor:
        del visitor.headers["Authorization"]
        while not work.done():
            times.append(
                visitor.get(f"{site.url}/boards/corel5k/").raise_for_status().elapsed.total_seconds()
            )
            time.sleep(0.02)
    work.result()
    return f"{duration(statistics.median(times))}, {duration(np.percentile(times, 95))}"


def beside_large_files(site: Site, api: Api, large: Path, small: list[bytes]) -> Iterator[tuple[str, str]]:
    def score_large(*variants: int) -> None:
        for submission in [upload_large(api, large, variant) for variant in variants]:
            assert (result := api.result(submission))["status"] == "scored", result["error"]

    with ThreadPoolExecutor() as pool:
        yield "board page, idle (median, 95th percentile)", page_wait(site, pool.submit(time.sleep, 3))
        yield "web processes' growth over a 537 MB upload", memory_growth(site, pool.submit(score_large, 0))
        yield "board page while three are sent and scored", page_wait(site, pool.submit(score_large, 1, 2, 3))
        for scorer in site.scorers():
            scorer.parent().suspend()
        queued = [upload_large(api, large, variant) for variant in range(4, 10)]
        scorer.parent().resume()
        eventually(lambda: api.get(f"/submissions/{queued[0]}").json()["status"] != "queued")
        started = time.perf_counter()
        api.score("small", small[0])
        yield "a small file's wait behind six of them", duration(time.perf_counter() - started)
        api.result(queued[-1])
        yield "the last of the six", duration(time.perf_counter() - started)
        with ExitStack() as stack:
            for _ in range(SLOW_UPLOADS):
                stack.enter_context(begin_upload(site, api, bytes(10_000), 1000)[0])
            yield (
                f"board page beside {SLOW_UPLOADS} slow uploads",
                page_wait(site, pool.submit(time.sleep, 3)),
            )


def uploads_a_minute(site: Site, api: Api, files: list[bytes]) -> str:
    forget_uploads(site)
    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        assert {result["status"] for result in pool.map(lambda it: api.score("small", it), files)} == {
            "scored"
        }
    return f"{60 * len(files) / (time.perf_counter() - started):,.0f}"


def measure(embedded: bool, large: Path, small: list[bytes]) -> dict[str, str]:
    rows = {}
    with new_site(BOARDS, embedded=embedded) as (site, _), site.api() as api:
        for workers in (1, 2):
            site.env["ANNOBOARD_WORKERS"] = str(workers)
            with site:
                eventually(lambda workers=workers: len(site.scorers()) == workers)
                rows[f"Corel5k-size CSV uploads a minute, {workers} scoring"] = uploads_a_minute(
                    site, api, small
                )
                if workers == 2:
                    forget_uploads(site)
                    rows |= beside_large_files(site, api, large, small)
    return rows


def main() -> None:
    print_setting("gunicorn", "celery")
    text = savetxt(make_scores(BOARDS["small"]))
    small = [b"%d" % number + text[text.index(b" ") :] for number in range(100)]
    with tempfile.TemporaryDirectory() as folder:
        write_large(large := Path(folder, "large.txt"))
        columns = [measure(embedded, large, small) for embedded in SITES.values()]
    print_table("Under load", ["", *SITES], ([name, *(it[name] for it in columns)] for name in columns[0]))


if __name__ == "__main__":
    main()
