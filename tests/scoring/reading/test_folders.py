import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from scoring.benchmarks.model import Benchmark
from scoring.benchmarks.stored import pack, public_files
from scoring.errors import BenchmarkError
from scoring.loading import load_benchmark, load_catalog, write_benchmark
from scoring.protocols import ANNOTATION
from tests.support.needs import ROOT, SHARED, needs_shared
from tests.support.prediction_files import labels_from

TINY, CATEGORIES = ROOT / "examples/tiny", ROOT / "examples/categories"


def edited(tmp_path, source, edit, files="*"):
    folder = shutil.copytree(source, tmp_path / "benchmark")
    for path in folder.glob(files):
        content = edit(path.read_text())
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def refusal(folder):
    with pytest.raises(BenchmarkError) as refused:
        load_benchmark(folder)
    return str(refused.value)


def test_a_folder_gives_its_labels():
    benchmark = load_benchmark(TINY)
    assert benchmark.test.names == ("a", "b", "c", "d")
    assert benchmark.test.rows.tolist() == [0, 0, 1, 1, 2, 2, 2, 3]
    assert benchmark.test.words.tolist() == [0, 5, 3, 4, 0, 1, 7, 6]
    assert benchmark.evaluated_words.tolist() == [0, 1, 3, 4, 5, 6]
    assert benchmark.categories is None
    assert load_benchmark(CATEGORIES).test_categories[:3].tolist() == [33, 37, 39]


EDITS = {
    "bom and crlf": ("*", lambda text: "\ufeff" + text.replace("\n", "\r\n")),
    "utf-16": ("*", lambda text: text.encode("utf-16")),
    "comments and empty rows": ("*", lambda text: "# made today, by me\n\n" + text + ",,,\n\n"),
    "trailing separators": ("*", lambda text: text.replace("\n", ",,\n")),
    "semicolons": ("*.csv", lambda text: text.replace(",", ";")),
    "tabs": ("*.csv", lambda text: text.replace(",", "\t")),
    "spaces": ("*.csv", lambda text: text.replace(",", " ")),
    "padding": ("*.csv", lambda text: text.replace(",", " , ")),
    "title and header": ("*.csv", lambda text: "Our labels\nimage,word1,word2\n" + text),
    "upper case": ("*.csv", lambda text: text.replace("sky", "SKY").replace("word1", "Word1")),
}


@pytest.mark.parametrize("source", [TINY, CATEGORIES], ids=["tiny", "categories"])
@pytest.mark.parametrize(("files", "edit"), EDITS.values(), ids=EDITS.keys())
def test_files_as_people_save_them_give_the_same_benchmark(tmp_path, source, files, edit):
    folder = edited(tmp_path, source, edit, files)
    assert pack(load_benchmark(folder)) == pack(load_benchmark(source))


def test_a_zip_may_have_a_subfolder_and_litter(tmp_path):
    with zipfile.ZipFile(tmp_path / "upload", "w") as archive:
        for path in TINY.iterdir():
            archive.write(path, f"tiny/{path.name}")
            archive.writestr(f"__MACOSX/tiny/{path.name}", b"\0")
    assert pack(load_benchmark(tmp_path / "upload")) == pack(load_benchmark(TINY))


def test_awkward_names_survive_writing_and_packing(tmp_path):
    words = ("sky", "a;b", "c, d", 'say "hi"', "#tag")
    test = {"# 1": words, "red sky": [], "x;sky": ["a;b"], "7": ["sky"], "Odd": []}
    benchmark = Benchmark(words, labels_from(test, words))
    write_benchmark(benchmark, tmp_path / "folder")
    (tmp_path / "zip").write_bytes(pack(benchmark))
    for copy in map(load_benchmark, (tmp_path / "folder", tmp_path / "zip")):
        assert (copy.words, copy.test.names) == (words, tuple(test))
        np.testing.assert_array_equal(copy.test.words, benchmark.test.words)


def test_the_public_files_make_a_catalog_but_hold_no_truth(tmp_path):
    benchmark = load_benchmark(CATEGORIES)
    for name, content in public_files(benchmark).items():
        (tmp_path / name).write_bytes(content)
    assert (tmp_path / "test.csv").read_text().split() == list(benchmark.test.names)
    assert not (tmp_path / "test-categories.csv").exists()
    assert load_catalog(tmp_path, "categorization")[0].columns == benchmark.categories.names


def test_hidden_truth_offers_no_evaluated_words():
    benchmark = load_benchmark(TINY)
    assert list(dict(ANNOTATION.catalog(benchmark).subsets)) == ["training", "evaluated"]
    assert list(dict(ANNOTATION.catalog(replace(benchmark, hidden=True)).subsets)) == ["training"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("e,canary", "a word is not in words.txt"),
        ("a,moss", "repeated"),
        (",moss", "without a name"),
        ("e;moss", "runs into a label"),
        ("e moss,sky", "runs into a label"),
    ],
)
def test_a_fault_in_the_truth_is_placed_but_not_quoted(tmp_path, line, cause):
    message = refusal(edited(tmp_path, TINY, lambda text: f"{text}{line}\n", "test.csv"))
    assert message.startswith("test.csv, line 5")
    assert cause in message
    assert "canary" not in message
    assert "moss" not in message


@pytest.mark.parametrize(
    ("source", "file", "edit", "cause"),
    [
        (TINY, "train.csv", lambda text: text.replace("water", "watter"), "did you mean “water”?"),
        (TINY, "words.txt", lambda text: text + "Sky\n", "line 9 (“Sky”, as on line 1)"),
        (TINY, "words.txt", lambda text: text.encode("cp1252"), "line 7: this is not UTF-8"),
        (TINY, "test.csv", lambda text: "a\nb\n", "no words"),
        (TINY, "test.csv", lambda text: "Our test set\n" + text, "could be a title"),
        (TINY, "test.csv", lambda text: text + "Total\n", "could be a title"),
        (TINY, "test.csv", lambda text: text.replace("polar bear", '"polar\nbear"'), "left open"),
        (TINY, "train.csv", lambda text: "", "empty"),
        (
            CATEGORIES,
            "test-categories.csv",
            lambda text: text.partition("\n")[2],
            "image number 1 of test.csv",
        ),
        (
            CATEGORIES,
            "test-categories.csv",
            lambda text: text.replace("category33", "x"),
            "exactly one category",
        ),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(tmp_path, source, file, edit, cause):
    assert cause in refusal(edited(tmp_path, source, edit, file))


def test_misnamed_training_labels_are_not_overlooked(tmp_path):
    folder = shutil.copytree(TINY, tmp_path / "benchmark")
    (folder / "train.csv").rename(folder / "train.txt")
    assert "Save it as train.csv" in refusal(folder)


def test_a_zip_that_is_cut_off_or_too_large_is_refused(tmp_path):
    (tmp_path / "zip").write_bytes(pack(load_benchmark(TINY))[:-30])
    assert "cut off" in refusal(tmp_path / "zip")
    with zipfile.ZipFile(tmp_path / "zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("words.txt", "sky")
        archive.writestr("test.csv", bytes(101_000_000))
    assert "limit of 100 MB" in refusal(tmp_path / "zip")


@needs_shared
@pytest.mark.parametrize(
    ("name", "sizes"),
    [
        ("corel5k-eccv2002", (4500, 500, 260)),
        ("corel5k-inria", (4500, 499, 260)),
        ("iaprtc12", (17665, 1962, 291)),
        ("espgame", (18689, 2081, 268)),
    ],
)
def test_the_public_benchmarks_have_their_published_sizes(name, sizes):
    benchmark = load_benchmark(SHARED / "benchmarks" / name)
    assert (len(benchmark.train.names), len(benchmark.test.names), len(benchmark.evaluated_words)) == sizes
