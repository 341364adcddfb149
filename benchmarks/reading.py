"""Reading prediction files: time beside each format's usual loader, and peak memory.

python -m benchmarks.reading [SIZE …]

The size "sparse" scores a few words for each image on very large vocabularies. "labels" loads COCO's.
"""

import gzip
import json
import multiprocessing
import re
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from scipy.io import loadmat, savemat

import scoring
from scoring.benchmarks import stored
from scoring.benchmarks.model import Catalog
from scoring.loading import write_benchmark
from scoring.protocols import ANNOTATION
from scoring.reading import read_predictions, warm_up
from scoring.synthetic import make_benchmark, make_scores

from .scoring_multilabel import probabilities, with_scikit_learn
from .scoring_peers import truth_matrix
from .timing import best_time, duration, print_setting, print_table

SIZES = {"corel5k": (500, 260), "corel30k": (3_170, 950), "psu": (35_817, 442), "psu-x10": (358_170, 442)}
SPARSE_SIZES = ((107_859, 5_018, 5), (125_000, 20_000, 20))
SLOW_TO_WRITE = {"xlsx": 200_000, "JSON scores": 20_000_000, "CSV triples": 20_000_000}
Writer = Callable[[pd.DataFrame, Path], object]


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    pyarrow.csv.write_csv(pa.Table.from_pandas(frame.reset_index()), path)


def write_gzip(frame: pd.DataFrame, path: Path) -> None:
    write_csv(frame.round(6), path)
    path.write_bytes(gzip.compress(path.read_bytes(), 1))


def write_lists(frame: pd.DataFrame, path: Path) -> None:
    best = np.argsort(-frame.to_numpy(), axis=1)[:, :5]
    pd.DataFrame(frame.columns.to_numpy()[best], frame.index).to_csv(path, header=False)


def write_json(frame: pd.DataFrame, path: Path) -> None:
    frame.to_json(path, orient="index")


def write_hdf5(frame: pd.DataFrame, path: Path) -> None:
    with h5py.File(path, "w") as file:
        file["scores"] = frame.to_numpy()


def opened(save: Callable[[Any, np.ndarray], object]) -> Writer:
    def write(frame: pd.DataFrame, path: Path) -> None:
        with path.open("wb") as file:
            save(file, frame.to_numpy())

    return write


named_csv = partial(pd.read_csv, index_col=0)
FORMATS: dict[str, tuple[Writer, Callable[[Path], object]]] = {
    "CSV, named": (write_csv, named_csv),
    "CSV, 6 decimals": (lambda frame, path: write_csv(frame.round(6), path), named_csv),
    "CSV, shuffled": (lambda frame, path: write_csv(frame.round(6).iloc[::-1, ::-1], path), named_csv),
    "numpy.savetxt": (opened(np.savetxt), partial(pd.read_csv, sep=" ", header=None)),
    "CSV, gzip": (write_gzip, partial(named_csv, compression="gzip")),
    "CSV triples": (
        lambda frame, path: write_csv(frame.round(6).stack().to_frame("score"), path),
        pd.read_csv,
    ),
    "CSV word lists": (write_lists, pd.read_csv),
    "npy": (opened(np.save), np.load),
    "npz": (opened(np.savez), lambda path: np.load(path)["arr_0"]),
    "mat v7": (opened(lambda file, scores: savemat(file, {"S": scores}, do_compression=True)), loadmat),
    "HDF5 (mat v7.3)": (write_hdf5, lambda path: h5py.File(path)["scores"][()]),
    "Parquet": (pd.DataFrame.to_parquet, pd.read_parquet),
    "JSON scores": (write_json, lambda path: json.loads(path.read_bytes())),
    "xlsx": (
        lambda frame, path: frame.to_excel(path, engine="openpyxl"),
        partial(pd.read_excel, engine="calamine"),
    ),
}


def memory(field: str) -> int:
    """From Linux's own account of this process, in bytes."""
    return 1024 * int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0])


def peak_above_idle(path: Path, catalog: Catalog) -> int:
    warm_up()
    idle = memory("VmRSS")
    read_predictions(path, catalog)
    return memory("VmHWM") - idle


def measure(images: int, words: int, path: Path) -> Iterator[list[str]]:
    benchmark = make_benchmark(images=images, words=words)
    catalog = ANNOTATION.catalog(benchmark)
    frame = pd.DataFrame(make_scores(benchmark), pd.Index(catalog.images, name="image"), catalog.columns)
    for name, (write, load) in FORMATS.items():
        if frame.size > SLOW_TO_WRITE.get(name, frame.size):
            continue
        write(frame, path)
        ours, theirs = best_time(partial(read_predictions, path, catalog)), best_time(partial(load, path))
        peak = "–"
        if sys.platform == "linux" and frame.size > 1_000_000:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                peak = f"{fresh.submit(peak_above_idle, path, catalog).result() / (8 * frame.size):.1f}×"
        size = f"{path.stat().st_size / 1e6:,.1f}"
        yield [name, size, duration(ours), duration(theirs), f"{ours / theirs:.2f}", peak]


def score_in_fresh_process(images: int, words: int, path: Path) -> tuple[float, int]:
    benchmark = make_benchmark(images=images, words=words)
    warm_up()
    return best_time(partial(scoring.score, benchmark, path, "multilabel")), memory("VmHWM")


def measure_sparse(path: Path) -> Iterator[list[str]]:
    rng = np.random.default_rng(0)
    for images, words, best in SPARSE_SIZES:
        benchmark = make_benchmark(images=images, words=words)
        chosen = np.array(benchmark.words)[(rng.integers(words, size=(images, 1)) + np.arange(best)) % words]
        lists = pd.DataFrame(chosen, benchmark.test.names)
        triples = lists.stack().droplevel(1).to_frame().assign(score=rng.random(chosen.size).round(6))
        for form, frame in (("triples", triples), ("word lists", lists)):
            frame.to_csv(path, header=False)
            loader = best_time(partial(pd.read_csv, path, header=None))
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                ours, peak = fresh.submit(score_in_fresh_process, images, words, path).result()
            name = f"top-{best} {form}, {images:,} × {words:,}"
            yield [name, duration(ours), duration(loader), f"{ours / loader:.1f}", f"{peak / 1e6:,.0f} MB"]


def measure_labels(folder: Path) -> Iterator[list[str]]:
    benchmark = scoring.load_benchmark("coco2014")
    write_benchmark(benchmark, folder)
    scores = probabilities(benchmark).astype(np.float32)
    theirs = best_time(partial(with_scikit_learn, truth_matrix(benchmark), scores))
    loaders = {
        "a folder": partial(scoring.load_benchmark, folder),
        "its name, once fetched": partial(scoring.load_benchmark, "coco2014"),
        "the site's stored form": partial(stored.unpack, stored.pack(benchmark)),
    }
    for name, load in loaders.items():
        ours = best_time(load)
        yield [name, duration(ours), duration(theirs), f"{ours / theirs:.3f}"]


def main() -> None:
    print_setting("numpy", "pandas", "pyarrow", "scipy")
    print("\nThe usual loader (pandas, NumPy, SciPy, h5py or json) neither checks nor reorders anything.")
    headings = ["File", "MB", "AnnoBoard", "Usual loader", "Time ratio", "Peak memory / float64 matrix"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "predictions")
        for size in sys.argv[1:] or ("corel5k", "corel30k", "psu", "sparse", "labels"):
            if size == "sparse":
                columns = ["File", "Reading and scoring", "pandas.read_csv", "Time ratio", "Whole process"]
                print_table("Sparse predictions", columns, measure_sparse(path))
            elif size == "labels":
                columns = ["From", "Loading", "scikit-learn's scoring", "Time ratio"]
                print_table("COCO's labels", columns, measure_labels(Path(folder, "coco")))
            else:
                images, words = SIZES[size]
                print_table(f"Reading, {size}: {images:,} × {words}", headings, measure(images, words, path))


if __name__ == "__main__":
    main()
