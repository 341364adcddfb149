"""Reading prediction files: time beside each format's usual loader, and peak memory.

python -m benchmarks.reading [SIZE …]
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

from scoring.benchmarks.model import Catalog
from scoring.protocols import ANNOTATION
from scoring.reading import read_predictions, warm_up
from scoring.synthetic import make_benchmark, make_scores

from .timing import best_time, duration, print_setting, print_table

SIZES = {"corel5k": (500, 260), "corel30k": (3_170, 950), "psu": (35_817, 442), "psu-x10": (358_170, 442)}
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


def main() -> None:
    print_setting("numpy", "pandas", "pyarrow", "scipy")
    print("\nThe usual loader (pandas, NumPy, SciPy, h5py or json) neither checks nor reorders anything.")
    headings = ["File", "MB", "AnnoBoard", "Usual loader", "Time ratio", "Peak memory / float64 matrix"]
    with tempfile.TemporaryDirectory() as folder:
        for size in sys.argv[1:] or ("corel5k", "corel30k", "psu"):
            images, words = SIZES[size]
            rows = measure(images, words, Path(folder, "predictions"))
            print_table(f"Reading, {size}: {images:,} × {words}", headings, rows)


if __name__ == "__main__":
    main()
