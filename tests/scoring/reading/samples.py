"""Catalogs and predictions to save in every way, and the writers that Python has no library for."""

import h5py
import numpy as np
import pandas as pd
import pytest

from scoring.benchmarks.model import Catalog
from scoring.errors import PredictionError
from scoring.reading import read_predictions

WORDS = ("sky", "polar bear", "café", "f-16", "sun", "sunset", "photo", "word", "true", "nan")
WORDS += tuple(f"thing{letter}" for letter in "abcdefghijklmnop")
SUBSETS = (("training", np.arange(1, 26)), ("evaluated", np.arange(2, 24)))


def catalog_of(images, words=WORDS, subsets=SUBSETS):
    return Catalog(tuple(map(str, images)), words, subsets=subsets)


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


def lines(rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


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


def assert_scores(source, catalog, expected=SCORES):
    predictions = read_predictions(source, catalog)
    assert predictions.ranked
    np.testing.assert_array_equal(predictions.scores, expected)
    return predictions


def assert_lists(source, catalog):
    predictions = read_predictions(source, catalog)
    assert not predictions.ranked
    assert (np.isfinite(predictions.scores).sum(axis=1) == 5).all()
    np.testing.assert_array_equal(np.argsort(-predictions.scores, axis=1)[:, :5], BEST)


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
