import gzip
import json
import pickle

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import savemat

from scoring.reading import read_predictions
from tests.support.prediction_files import (
    COUNTED,
    NAMED,
    NAMED_WRITERS,
    ORDERED_WRITERS,
    SCORES,
    assert_scores,
    catalog_of,
    cells,
    each,
    every_catalog,
    frame_of,
    lists_of,
    npy,
    refusal,
    save_mat73,
    saved,
    workbook,
    zipped,
)

SPARSE = np.maximum(SCORES, 0)


ROUNDING_WRITERS = {
    "xlsx": lambda file, frame: frame.to_excel(file, engine="openpyxl"),
    "xlsx with notes": lambda file, frame: workbook(file, notes=pd.DataFrame({"seed": [3]}), run=frame),
    "xlsx transposed": lambda file, frame: frame.T.to_excel(file, engine="openpyxl"),
    "to_json": lambda file, frame: frame.to_json(),
    "to_json with an id column": lambda file, frame: frame.reset_index().to_json(),
    "to_json index": lambda file, frame: frame.to_json(orient="index"),
    "to_json index with an id column": lambda file, frame: frame.reset_index().to_json(orient="index"),
    "to_json split": lambda file, frame: frame.to_json(orient="split"),
    "to_json table": lambda file, frame: frame.to_json(orient="table"),
    "to_json records": lambda file, frame: frame.reset_index().to_json(orient="records"),
    "to_json lines": lambda file, frame: frame.reset_index().to_json(orient="records", lines=True),
}


@each(ORDERED_WRITERS)
def test_every_container_gives_the_same_scores(path, write):
    assert_scores(saved(path, write), COUNTED)


@every_catalog
@each(NAMED_WRITERS)
def test_names_beside_the_scores_are_used(path, write, catalog):
    assert_scores(saved(path, write, frame_of(catalog)), catalog)


@every_catalog
@each(ROUNDING_WRITERS)
def test_sheets_and_every_json_layout_of_pandas_are_matched_by_name(path, write, catalog):
    scores = np.round(SCORES * 512) / 512
    assert_scores(saved(path, write, frame_of(catalog, scores)), catalog, scores)


@each(
    {
        "npz": lambda file: sparse.save_npz(file, sparse.csr_array(SPARSE)),
        "npz coo": lambda file: sparse.save_npz(file, sparse.coo_array(SPARSE)),
        "mat": lambda file: savemat(file, {"S": sparse.csc_array(SPARSE)}),
        "mat v7.3": lambda file: save_mat73(file, S=sparse.csc_array(SPARSE)),
    }
)
def test_a_sparse_matrix_has_zeros_where_it_stores_nothing(path, write):
    assert_scores(saved(path, write), NAMED, SPARSE)


def far_cell(file):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(file)


def huge_header(file):
    np.lib.format.write_array_header_1_0(
        file, {"descr": "<f8", "fortran_order": False, "shape": (10**6,) * 2}
    )


def huge_dataset(file):
    with h5py.File(file, "w") as root:
        root.create_dataset("S", (10**6, 10**6), "f8", chunks=(10, 10))


REFUSED = {
    "pickle": (lambda file: pickle.dumps(SCORES), "pickle"),
    "old pickle": (lambda file: pickle.dumps({"a": 1}, 0), "pickle"),
    "gzipped pickle": (lambda file: gzip.compress(pickle.dumps(SCORES)), "pickle"),
    "torch.save": (lambda file: zipped(file, {"s/data.pkl": "", "s/data/0": ""}), ".cpu().numpy()"),
    "dict in npy": (lambda file: np.save(file, {"a": 1}), "pickle"),
    "objects in npz": (lambda file: np.savez(file, SCORES, ids=cells(NAMED.images)), "pickle"),
    "two arrays": (lambda file: np.savez(file, a=SCORES, b=SCORES), "“a” (40 × 26), “b” (40 × 26)"),
    "two variables": (lambda file: savemat(file, {"a": SCORES, "b": SCORES.T}), "several arrays"),
    "two saves": (lambda file: npy(SCORES) * 2, "goes on after its first array"),
    "two files": (lambda file: zipped(file, {"a.csv": "1", "b.csv": "2"}), "“a.csv”, “b.csv”"),
    "two sheets": (lambda file: workbook(file, a=frame_of(NAMED), b=frame_of(NAMED)), "“a”, “b”"),
    "empty": (lambda file: "", "empty"),
    "empty zip": (lambda file: zipped(file, {}), "no file"),
    "vector": (lambda file: np.save(file, SCORES.ravel()), "shape (1040,)"),
    "complex": (lambda file: np.save(file, SCORES * 1j), "complex128"),
    "raw bytes": (lambda file: SPARSE.tobytes(), "no known format"),
    "saveRDS": (lambda file: gzip.compress(b"X\n\0\0\0\3"), "write.csv"),
    "web page": (lambda file: "<!DOCTYPE html><p>Sign in", "web page"),
    "printed array": (lambda file: str(SCORES), "numpy.save"),
    "printed frame": (lambda file: repr(pd.DataFrame(np.tile(SCORES, (2, 2)))), "numpy.save"),
    "printed dict": (lambda file: str(lists_of(NAMED)), "json.dump"),
    "sparse logs": (lambda file: sparse.save_npz(file, sparse.csr_array(SCORES * (SCORES < -1))), "-inf"),
    "huge file": (lambda file: file.truncate(20_000_000), "limit of 16 MB"),
    "huge gzip": (lambda file: gzip.compress(bytes(20_000_000), 1), "Unpacked"),
    "huge zip": (lambda file: zipped(file, {"a": bytes(20_000_000)}), "Unpacked"),
    "huge mat": (lambda file: savemat(file, {"S": np.zeros((2000, 2000))}, do_compression=True), "Unpacked"),
    "huge npy": (huge_header, "above the limit"),
    "huge dataset": (huge_dataset, "above the limit"),
    "huge sparse": (lambda file: sparse.save_npz(file, sparse.coo_array((10**6, 10**6))), "above the limit"),
    "huge parquet": (lambda file: pd.DataFrame(np.zeros((200_000, 8))).to_parquet(file), "above the limit"),
    "huge sheet": (far_cell, "above the limit"),
    "huge line": (lambda file: "1," * 1_000_000, "line is longer"),
    "deep json": (lambda file: "[" * 100_000, "nested too deeply"),
    "wrapped again and again": (
        lambda file: gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"1")))),
        "too many times",
    ),
}


@pytest.mark.parametrize(("write", "cause"), REFUSED.values(), ids=REFUSED.keys())
def test_an_unusable_file_is_refused_with_its_cause(path, write, cause):
    assert cause in refusal(saved(path, write), NAMED)


def test_parquet_keeps_ids_that_pandas_stores_as_a_range(path):
    pd.DataFrame(SCORES[::-1], pd.RangeIndex(40, 0, -1)).to_parquet(path)
    assert_scores(path, COUNTED)


def test_a_missing_file_is_not_the_files_fault(path):
    with pytest.raises(FileNotFoundError):
        read_predictions(path, NAMED)


def test_json_longer_than_one_chunk_is_read_whole(path):
    scores = np.random.default_rng(1).random((4000, 26))
    catalog = catalog_of(range(7, 4007))
    path.write_text(json.dumps(frame_of(catalog, scores).to_dict("index")))
    assert_scores(path, catalog, scores)


def test_names_in_hdf5_attributes_are_not_ignored(path):
    frame = frame_of(NAMED)
    with h5py.File(path, "w") as root:
        root["scores"] = frame.to_numpy()
        root["scores"].attrs["words"] = list(frame.columns)
        root.attrs.update(images=list(frame.index), note="run 3", layers=[64, 32])
    assert_scores(path, NAMED)


def test_shuffled_row_numbers_beside_the_scores_are_not_ignored(path):
    assert_scores(saved(path, lambda file: np.savez(file, scores=SCORES, indices=np.arange(40))), NAMED)
    saved(path, lambda file: np.savez(file, scores=SCORES[::-1], indices=np.arange(40)[::-1]))
    assert "Row numbers are no ids" in refusal(path, NAMED)


def test_a_pivot_keeps_its_words_in_parquet(path):
    pd.concat({"score": frame_of(NAMED)}, axis=1).to_parquet(path)
    assert_scores(path, NAMED)


def test_a_slip_at_the_end_of_json_is_not_called_a_cut(path):
    path.write_text('{"1": ["sky",]}')
    assert "invalid on line 1" in refusal(path, COUNTED)
