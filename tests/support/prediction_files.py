"""Catalogs and predictions to save in every way, and the writers that Python has no library for."""

import bz2
import gzip
import io
import json
import lzma
import tarfile
import zipfile

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from scoring.benchmarks.model import Catalog, Labels
from scoring.errors import PredictionError
from scoring.reading import read_predictions

WORDS = ("sky", "polar bear", "café", "f-16", "sun", "sunset", "photo", "word", "true", "nan")
WORDS += tuple(f"thing{letter}" for letter in "abcdefghijklmnop")
SUBSETS = (("training", np.arange(1, 26)), ("evaluated", np.arange(2, 24)))


def catalog_of(images, words=WORDS, subsets=SUBSETS):
    return Catalog(tuple(map(str, images)), words, subsets=subsets, longest_list=5)


NAMED = catalog_of(f"{row // 10}000/img{row * 7 % 40}" for row in range(40))
COUNTED = catalog_of(range(1, 41))
NUMERIC = catalog_of(1001 + row * 7 % 40 * 3 for row in range(40))
every_catalog = pytest.mark.parametrize(
    "catalog", [NAMED, COUNTED, NUMERIC], ids=["named", "1..n", "numeric"]
)

SCORES = np.random.default_rng(0).normal(size=(40, 26))
BEST = np.argsort(-SCORES, axis=1)[:, :5]


def each(writers):
    return pytest.mark.parametrize("write", writers.values(), ids=writers.keys())


def frame_of(catalog, scores=SCORES):
    """Named, and shuffled both ways, so that ignoring a name gives a wrong result."""
    ids = [int(image) if image.isdigit() else image for image in catalog.images]
    frame = pd.DataFrame(scores, pd.Index(ids, name="image"), catalog.columns)
    return frame.sample(frac=1, random_state=1).sample(frac=1, axis=1, random_state=2)


def triples_of(catalog):
    return frame_of(catalog).rename_axis(columns="word").stack().rename("score").reset_index()


def lists_of(catalog):
    lists = zip(catalog.images, BEST, strict=True)
    return {image: [WORDS[word] for word in best] for image, best in reversed(list(lists))}


def labels_from(lists, words):
    pairs = [(row, words.index(word)) for row, each in enumerate(lists.values()) for word in each]
    return Labels(tuple(lists), *np.array(sorted(pairs), np.intp).reshape(-1, 2).T)


def lines(rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def rows(lists):
    return [[image, *words] for image, words in lists.items()]


def saved(path, write, *arguments):
    """`write` saves to the open file itself, or returns text or bytes."""
    with path.open("w+b") as file:
        content = write(file, *arguments)
        if isinstance(content, str | bytes):
            file.write(content.encode() if isinstance(content, str) else content)
    return path


def refusal(source, *catalogs):
    with pytest.raises(PredictionError) as refused:
        read_predictions(source, *catalogs)
    return str(refused.value)


def dense(predictions):
    scores = predictions.scores
    return scores if isinstance(scores, np.ndarray) else scores.dense()


def assert_scores(source, catalog, expected=SCORES):
    predictions = read_predictions(source, catalog)
    assert predictions.ranked
    np.testing.assert_array_equal(dense(predictions), expected)
    return predictions


def assert_lists(source, catalog):
    predictions = read_predictions(source, catalog)
    assert not predictions.ranked
    assert (np.isfinite(dense(predictions)).sum(axis=1) == 5).all()
    np.testing.assert_array_equal(np.argsort(-dense(predictions), axis=1)[:, :5], BEST)


def save_mat73(file, **variables):
    """MATLAB's layout: a 512-byte preamble, transposed arrays, and cell arrays as references."""

    def add(group, name, data, kind):
        dataset = group.create_dataset(name, data=data)
        dataset.attrs["MATLAB_class"] = np.bytes_(kind)
        return dataset

    with h5py.File(file, "w", userblock_size=512) as root:
        for name, value in variables.items():
            if isinstance(value, np.ndarray):
                add(root, name, value.T, "double")
            elif isinstance(value, list):
                codes = (np.frombuffer(text.encode("utf-16-le"), "u2")[:, None] for text in value)
                cells = [add(root, f"#refs#/{name}{at}", text, "char").ref for at, text in enumerate(codes)]
                add(root, name, np.array([cells], dtype=h5py.ref_dtype), "cell")
            else:
                group = root.create_group(name)
                group.attrs["MATLAB_sparse"] = value.shape[0]
                group["data"], group["ir"], group["jc"] = value.data, value.indices, value.indptr
    file.seek(0)
    file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def zipped(file, members):
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)


def tarred(file, members):
    with tarfile.open(fileobj=file, mode="w:gz") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content := content.encode())
            archive.addfile(member, io.BytesIO(content))


def npy(array):
    file = io.BytesIO()
    np.save(file, array)
    return file.getvalue()


def hdf5(file, **arrays):
    with h5py.File(file, "w") as root:
        root.update(arrays)


def workbook(file, **sheets):
    with pd.ExcelWriter(file, engine="openpyxl") as writer:
        for name, frame in sheets.items():
            frame.to_excel(writer, sheet_name=name, startrow=2, startcol=1)


def parts(frame):
    return {"S": frame.to_numpy(), "ids": frame.index.tolist(), "words": frame.columns.tolist()}


def cells(names):
    return np.array(names, dtype=object)


ORDERED_WRITERS = {
    "npy": lambda file: np.save(file, SCORES),
    "npy transposed": lambda file: np.save(file, SCORES.T),
    "npy big-endian with a batch axis": lambda file: np.save(file, SCORES[:, None].astype(">f8")),
    "npz": lambda file: np.savez_compressed(file, SCORES),
    "npz with other arrays": lambda file: np.savez(file, SCORES, features=np.ones((40, 99)), seed=3),
    "mat": lambda file: savemat(file, {"S": SCORES.T, "k": 5, "note": "run 3"}),
    "mat struct": lambda file: savemat(file, {"out": {"S": SCORES, "k": 5}}, do_compression=True),
    "mat v7.3": lambda file: save_mat73(file, S=SCORES),
    "hdf5": lambda file: hdf5(file, **{"run/scores": SCORES}),
    "parquet": lambda file: pd.DataFrame(SCORES).to_parquet(file),
    "json rows": lambda file: json.dumps(SCORES.tolist(), indent=1),
    "json lines of rows": lambda file: "\n".join(map(json.dumps, SCORES.tolist())),
    "gzip": lambda file: gzip.compress(npy(SCORES)),
    "bzip2": lambda file: bz2.compress(lines(SCORES).encode()),
    "xz": lambda file: lzma.compress(lines(SCORES).encode()),
    "zip from a mac": lambda file: zipped(
        file, {"run/": "", "run/s.csv": lines(SCORES), "__MACOSX/run/._s.csv": "x", "run/.DS_Store": "x"}
    ),
    "tgz": lambda file: tarred(file, {"run/s.csv": lines(SCORES), "run/._s.csv": "x"}),
    "zip of a gzip": lambda file: zipped(file, {"s.gz": gzip.compress(npy(SCORES))}),
}
NAMED_WRITERS = {
    "parquet": lambda file, frame: frame.to_parquet(file),
    "parquet id column": lambda file, frame: frame.reset_index().to_parquet(file),
    "parquet transposed": lambda file, frame: frame.T.to_parquet(file),
    "parquet vectors": lambda file, frame: pd.DataFrame(
        {"id": frame.index, "scores": list(frame[list(WORDS)].to_numpy())}
    ).to_parquet(file),
    "npz": lambda file, frame: np.savez(file, **parts(frame)),
    "npz transposed": lambda file, frame: np.savez(file, **parts(frame.T)),
    "record array": lambda file, frame: np.save(file, frame.to_records(index_dtypes="U20")),
    "mat characters": lambda file, frame: savemat(file, parts(frame)),
    "mat cells": lambda file, frame: savemat(
        file, {"S": frame.to_numpy(), "ids": cells(frame.index), "words": cells(frame.columns)}
    ),
    "mat v7.3": lambda file, frame: save_mat73(file, **parts(frame.rename(str))),
    "hdf5": lambda file, frame: hdf5(file, **parts(frame)),
    "json dicts": lambda file, frame: json.dumps(frame.to_dict("index")),
    "json wrapped": lambda file, frame: json.dumps({"method": "x", "scores": frame.to_dict("index")}),
    "json vectors": lambda file, frame: json.dumps(frame[list(WORDS)].T.to_dict("list")),
    "json arrays": lambda file, frame: json.dumps(parts(frame), default=np.ndarray.tolist),
    "json lines": lambda file, frame: "\n".join(
        json.dumps({"image": image, "scores": row}) for image, row in frame.to_dict("index").items()
    ),
}
