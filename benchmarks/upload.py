"""From an upload's first byte to the score in the client's hands, against a warm local script.

python -m benchmarks.upload [corel5k] [corel30k] [psu] [coco] [coco-float32]

Scores are float64, and written to CSV with all their digits, unless the name says float32.
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv
from playwright.sync_api import Page, sync_playwright

from scoring.benchmarks.model import Benchmark
from scoring.synthetic import make_benchmark, make_scores
from tests.support.browsing import sign_up
from tests.support.live import Api, Site
from tests.support.needs import program
from tests.support.services import eventually

from . import scoring_multilabel, scoring_peers
from .sites import SITES, forget_uploads, new_site
from .timing import duration, print_setting, print_table

SIZES = {
    "corel5k": (500, 260, "annotation"),
    "corel30k": (3_170, 950, "annotation"),
    "psu": (35_817, 442, "annotation"),
    "coco": (40_137, 80, "multilabel"),
    "coco-float32": (40_137, 80, "multilabel"),
}
# Each computes all of its protocol's figures, and returns the MAP that the site's is checked against.
PEERS: dict[str, Callable[[np.ndarray, np.ndarray], float]] = {
    "annotation": lambda truth, scores: scoring_peers.with_scikit_learn(truth, scores)[2],
    "multilabel": lambda truth, scores: scoring_multilabel.with_scikit_learn(truth, scores)[0],
}
# The page's own clock: from the press of the button until the figures are in the document.
STOPWATCH = """
addEventListener("submit", () => (sessionStorage.pressed = Date.now()), true);
new MutationObserver(() => {
  if (document.querySelector(".figures dd")) window.waited ??= Date.now() - sessionStorage.pressed;
}).observe(document, { childList: true, subtree: true });
"""


@dataclass
class Case:
    name: str
    path: Path
    truth: np.ndarray
    peer_map: float = 0

    @property
    def board(self) -> str:
        return f"like-{self.name}"


def typical(measure: Callable[[], float]) -> float:
    """The median of five runs, or of as many as start within six seconds."""
    deadline, times = time.perf_counter() + 6, []
    while len(times) < 5 or time.perf_counter() < deadline:
        times.append(measure())
    return statistics.median(times)


def write_csv(path: Path, benchmark: Benchmark, scores: np.ndarray) -> None:
    """What `DataFrame.to_csv` writes, sooner."""
    table = pyarrow.table(
        {"image": benchmark.test.names, **dict(zip(benchmark.words, scores.T, strict=True))}
    )
    pyarrow.csv.write_csv(table, path, pyarrow.csv.WriteOptions(quoting_style="none"))


def make_case(name: str, path: Path, benchmark: Benchmark) -> Case:
    scores, truth = make_scores(benchmark), make_scores(benchmark, skill=1000) > 100
    if name.endswith("float32"):
        scores = scores.astype(np.float32)
    if path.suffix == ".csv":
        write_csv(path, benchmark, scores)
    else:
        np.save(path, scores)
    return Case(name, path, truth)


def local_script(case: Case) -> float:
    started, path = time.perf_counter(), case.path
    scores = pd.read_csv(path, index_col=0).to_numpy() if path.suffix == ".csv" else np.load(path)
    # On pandas' column-major array, scikit-learn is several times slower; the peer gets its best.
    case.peer_map = PEERS[SIZES[case.name][2]](case.truth, np.ascontiguousarray(scores))
    return time.perf_counter() - started


def start_afresh(site: Site) -> None:
    """The last upload's job goes on for a moment after its score, to prepare the intervals."""
    eventually(lambda: not site.sql("SELECT 1 FROM leaderboard_job"))
    forget_uploads(site)


def through_api(site: Site, api: Api, case: Case) -> float:
    start_afresh(site)
    with case.path.open("rb") as file:
        started = time.perf_counter()
        fields = {"board": case.board, "method": "Timed"}
        result = api.post("/submissions?wait=25", data=fields, files={"file": file}).json()
        seconds = time.perf_counter() - started
    # In float32 a few scores tie, and scikit-learn treats ties differently.
    assert abs(result["metrics"]["map"] - case.peer_map) < 1e-6, result
    return seconds


def through_browser(site: Site, page: Page, case: Case) -> float:
    start_afresh(site)
    page.goto(f"{site.url}/submit/?board={case.board}")
    page.get_by_label("Predictions").set_input_files(case.path)
    page.get_by_label("Method name").fill("Timed")
    page.get_by_role("button", name="Upload and score").click()
    return page.wait_for_function("() => window.waited", polling=250, timeout=120_000).json_value() / 1000


def compare(site: Site, api: Api, page: Page, case: Case) -> list[str]:
    peer = typical(lambda: local_script(case))
    waits = typical(lambda: through_api(site, api, case)), typical(lambda: through_browser(site, page, case))
    cells = [cell for wait in waits for cell in (duration(wait), f"{peer / wait:.1f}x")]
    size = f"{case.path.stat().st_size / 1e6:.1f} MB"
    return [f"{case.name} {case.path.suffix}", size, duration(peer), *cells]


def main(names: list[str]) -> None:
    print_setting("pandas", "scikit-learn", "gunicorn", "celery")
    benchmarks = {
        name: replace(make_benchmark(images=rows, words=words), protocol=protocol)
        for name, (rows, words, protocol) in SIZES.items()
        if name in names
    }
    boards = {f"like-{name}": benchmark for name, benchmark in benchmarks.items()}
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        cases = [
            make_case(name, Path(folder, name + suffix), benchmark)
            for name, benchmark in benchmarks.items()
            for suffix in (".csv", ".npy")
        ]
        browser = playwright.chromium.launch(executable_path=program("chromium", "google-chrome"))
        for title, embedded in SITES.items():
            with new_site(boards, embedded=embedded) as (site, _), site, site.api() as api:
                page = browser.new_page(bypass_csp=True)
                page.add_init_script(STOPWATCH)
                sign_up(page, site, "browser@example.org")
                print_table(
                    f"Upload to score, {title}; the local script is pandas or NumPy, then scikit-learn",
                    ["file", "size", "local script", "API", "faster", "browser", "faster"],
                    (compare(site, api, page, case) for case in cases),
                )


if __name__ == "__main__":
    main(sys.argv[1:] or list(SIZES))
