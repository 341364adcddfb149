import hashlib
import shutil

import pytest

from scoring.benchmarks import stored
from scoring.benchmarks.public import PUBLIC_BENCHMARKS, named
from scoring.errors import BenchmarkError, DownloadError
from tests.support.mirror import serving_labels
from tests.support.needs import ROOT, SHARED, needs_shared
from tests.support.services import free_port

VOC = PUBLIC_BENCHMARKS["voc2007"]


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ANNOSCORE_DATA_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def nowhere():
    return f"http://127.0.0.1:{free_port()}"


def lists_in(text):
    return [
        (name, set(words))
        for name, *words in (line.replace('"', "").split(",") for line in text.splitlines())
    ]


@needs_shared
@pytest.mark.parametrize("name", PUBLIC_BENCHMARKS)
def test_a_benchmark_has_its_pinned_form_and_the_reference_labels(name):
    benchmark = PUBLIC_BENCHMARKS[name].fetch(SHARED / "upstream")
    assert hashlib.sha256(stored.pack(benchmark)).hexdigest() == PUBLIC_BENCHMARKS[name].sha256
    files = {name: content.decode() for name, content in stored.all_files(benchmark).items()}
    if name.startswith("openimages"):
        annotations, vocabulary = (
            SHARED / "upstream" / name / file for file in PUBLIC_BENCHMARKS[name].files
        )
        expected = {
            "test.csv": annotations.read_text().replace("test/", ""),
            "words.txt": vocabulary.read_text(),
        }
    else:
        expected = {path.name: path.read_text() for path in (SHARED / "benchmarks" / name).iterdir()}
    assert files.keys() == expected.keys()
    assert all(lists_in(files[name]) == lists_in(expected[name]) for name in files)


@needs_shared
def test_labels_are_downloaded_once_and_again_if_the_cache_is_damaged(cache, tmp_path):
    with serving_labels(tmp_path) as mirror:
        first = VOC.load(origin=mirror)
        cached = VOC.load(origin=nowhere())
        (cache / "voc2007.zip").write_bytes(b"damaged")
        again = VOC.load(origin=mirror)
    assert {stored.pack(each) for each in (first, cached, again)} == {(cache / "voc2007.zip").read_bytes()}
    assert {each.protocol for each in (first, cached, again)} == {"multilabel"}


@needs_shared
def test_a_changed_download_is_refused_and_not_cached(cache, tmp_path):
    with serving_labels(tmp_path) as mirror:
        (tmp_path / VOC.folder / "trainval.csv").write_text("changed")
        with pytest.raises(DownloadError, match=r"trainval\.csv \(not the pinned SHA-256"):
            VOC.load(origin=mirror)
    assert not cache.exists()


def test_offline_it_says_what_to_do():
    with pytest.raises(DownloadError, match=r"(?s)download http://127\.0\.0\.1.*--from DIR"):
        VOC.load()


def test_files_at_hand_are_checked_too(tmp_path):
    with pytest.raises(BenchmarkError, match=r"classification_test\.csv is missing. Its address is https"):
        VOC.load(tmp_path)
    (tmp_path / "voc2007").mkdir()
    (tmp_path / "voc2007/classification_test.csv").write_text("changed")
    with pytest.raises(BenchmarkError, match="pinned SHA-256"):
        VOC.load(tmp_path)


def test_a_benchmark_on_the_disk_goes_before_its_public_namesake(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "voc2007/JPEGImages").mkdir(parents=True)
    shutil.copytree(ROOT / "examples/tiny", "coco2014")
    assert (named("voc2007"), named("coco2014"), named("./voc2007"), named("other")) == (
        VOC,
        None,
        None,
        None,
    )
