"""Every command, as a new process, on the real labels of a small and of two large benchmarks.

python -m benchmarks.commands FOLDER

FOLDER has the public benchmarks' original files, as for `annoscore fetch --from`.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import scoring
from scoring.benchmarks.stored import pack
from tests.support.live import Site
from tests.support.services import eventually

from .scoring_multilabel import probabilities
from .scoring_peers import truth_matrix
from .timing import best_time, duration, print_setting, print_table

NAMES = ("voc2007", "coco2014", "openimages-common")
# It is spared reading the labels, checking the file and computing intervals.
SCRIPT = """
import sys, numpy, pandas
from sklearn.metrics import average_precision_score, precision_recall_fscore_support
truth, path = numpy.load(sys.argv[1]), sys.argv[2]
scores = pandas.read_csv(path, index_col=0).to_numpy() if path.endswith("csv") else numpy.load(path)
scores = numpy.ascontiguousarray(scores)
average_precision_score(truth, scores)
top = scores >= numpy.partition(scores, -3)[:, -3, None]
for predicted in (scores >= 0.5, (scores >= 0.5) & top):
    for average in ("macro", "micro"):
        precision_recall_fscore_support(truth, predicted, average=average, zero_division=0)
"""


def python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def once(work: Callable[[], object]) -> str:
    return duration(best_time(work, budget=0))


def write_files(name: str, folder: Path) -> None:
    benchmark = scoring.load_benchmark(name)
    (folder / "labels.zip").write_bytes(pack(benchmark))
    np.save(folder / "truth.npy", truth_matrix(benchmark))
    for seed in range(5):
        scores = probabilities(benchmark, seed=seed).astype(np.float32)
        np.save(folder / f"{seed}.npy", scores)
    pd.DataFrame(scores, benchmark.test.names, benchmark.words).to_csv(folder / "named.csv")


def on_benchmark(name: str, source: str, site: Site, token: str) -> dict[str, str]:
    annoscore, folder = partial(python, "-m", "scoring"), site.folder
    times = {"annoscore fetch": once(partial(annoscore, "fetch", name, "--from", source))}
    write_files(name, folder)
    runs, csv = sorted(folder.glob("?.npy")), folder / "named.csv"
    for path in (runs[0], csv):
        ours = best_time(partial(annoscore, "score", name, path), budget=2)
        theirs = best_time(partial(python, "-c", SCRIPT, folder / "truth.npy", path), budget=2)
        times[f"annoscore score, {path.suffix}"] = f"{duration(ours)} ({theirs / ours:.1f}x)"
    for title, arguments in {
        "score, five runs": ("score", name, *runs),
        "compare": ("compare", name, *runs[:2]),
        "check, .csv": ("check", name, csv),
    }.items():
        times[f"annoscore {title}"] = duration(best_time(partial(annoscore, *arguments)))
    times["annoboard fetch_benchmarks"] = once(
        partial(site.manage, "fetch_benchmarks", name, "--from", source)
    )
    hidden = ("import_benchmark", f"own-{name}", folder / "labels.zip", "--protocol", "multilabel")
    times["annoboard import_benchmark, hidden"] = once(partial(site.manage, *hidden))
    upload = ("submit", f"own-{name}", csv, "--method", "Timed", "--url", site.url, "--token", token)
    times["annoscore submit, .csv, hidden"] = once(partial(annoscore, *upload))
    return times


def on_site(site: Site) -> Iterator[list[str]]:
    backup = site.folder / "backup.zip"
    for arguments in (("prepare",), ("create_token", "another@example.org"), ("backup", backup)):
        yield [f"annoboard {arguments[0]}", once(partial(site.manage, *arguments))]
    yield ["annoboard restore", once(partial(Site(site.folder / "restored").manage, "restore", backup))]
    yield ["annoboard serve, until it answers", once(site.start)]
    eventually(lambda: site.health()["status"] == "ok")
    yield ["annoboard health", once(partial(site.manage, "health", "worker"))]
    site.stop()


def main(source: str) -> None:
    print_setting("numpy", "pandas", "scikit-learn")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ANNOSCORE_DATA_DIR"] = str(Path(folder, "cache"))
        site, started = Site(folder), time.perf_counter()
        with site:
            first_start = duration(time.perf_counter() - started)
            columns = [on_benchmark(name, source, site, site.api().token) for name in NAMES]
        print_table(
            "In brackets, how many times as long a new process with pandas and scikit-learn takes",
            ["command", *NAMES],
            ([title, *(column[title] for column in columns)] for title in columns[0]),
        )
        print_table(
            "On a site with those six boards' truth",
            ["command", "time"],
            [["annoboard serve, the first time", first_start], *on_site(site)],
        )


if __name__ == "__main__":
    main(sys.argv[1])
