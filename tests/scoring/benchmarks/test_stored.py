import hashlib
import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from scoring.benchmarks.model import Benchmark
from scoring.benchmarks.stored import pack, public_files, unpack
from scoring.loading import load_benchmark
from tests.support.needs import ROOT
from tests.support.prediction_files import labels_from

WORDS = ("sky", "a;b", "c, d", 'say "hi"', "# tag", "0", "Sky ")
TEST = {"image": ["0"], "# 1": WORDS, "red sky": [], "x;sky": ["a;b"], "7": ["Sky "]}
AWKWARD = Benchmark(
    WORDS,
    labels_from(TEST, WORDS),
    labels_from({"t": WORDS}, WORDS),
    ignored=labels_from({image: ["c, d"] * (image == "7") for image in TEST}, WORDS),
    feedback=np.array([True, False, False, True, False]),
)


def contents(benchmark):
    labels = (benchmark.test, benchmark.train, benchmark.categories, benchmark.ignored)
    arrays = (benchmark.test_categories, benchmark.feedback)
    return (
        benchmark.words,
        [each and (each.names, each.rows.tolist(), each.words.tolist()) for each in labels],
        [None if each is None else each.tolist() for each in arrays],
    )


def test_unpacking_gives_back_what_was_packed():
    for benchmark in (AWKWARD, load_benchmark(ROOT / "examples/categories")):
        assert contents(unpack(pack(benchmark))) == contents(benchmark)


def test_packed_bytes_never_change_as_stored_versions_are_their_hash():
    packed = pack(load_benchmark(ROOT / "examples/tiny"))
    assert hashlib.sha256(packed).hexdigest()[:16] == "c0a07a9bbd59b6d6"


def test_an_empty_set_of_ignored_pairs_is_not_another_version():
    nothing = labels_from(dict.fromkeys(TEST, ()), WORDS)
    assert pack(replace(AWKWARD, ignored=nothing)) == pack(replace(AWKWARD, ignored=None))


def test_the_public_files_tell_neither_ignored_pairs_nor_parts():
    assert public_files(AWKWARD).keys() == {"words.txt", "test.csv", "train.csv"}


@pytest.mark.parametrize(
    "files",
    [
        {"test.csv": "a,CANARY\n"},
        {"test.csv": "a, canary\n"},
        {"test.csv": "image,word\na,canary\n"},
        {"test.csv": "a,canary\n\n"},
        {"test.csv": "a,canary\n", "test-parts.csv": "b,feedback\n"},
        {"test.csv": "a,canary\n", "notes.txt": ""},
        {},
    ],
)
def test_nothing_but_the_stored_form_is_read(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in {"words.txt": "canary\n", **files}.items():
            archive.writestr(name, content)
    with pytest.raises(ValueError, match=r"^The stored benchmark is damaged\.$"):
        unpack(packed.getvalue())
