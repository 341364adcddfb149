import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from leaderboard.services.truth.editions import import_truth
from scoring.benchmarks.stored import pack
from scoring.loading import load_benchmark
from scoring.synthetic import make_benchmark
from tests.support.making import make_board, make_result, work_off


@pytest.mark.parametrize(
    ("protocol", "sizes"),
    [
        ("annotation", {"images": 60, "words": 12, "train_images": 50}),
        ("annotation", {"images": 3170, "words": 950}),
        ("multilabel", {"images": 60, "words": 12}),
        ("multilabel", {"images": 20000, "words": 80}),
        ("categorization", {"images": 60, "words": 30, "categories": 9}),
        ("categorization", {"images": 2000, "words": 300, "categories": 600}),
    ],
)
def test_the_example_file_is_valid(user, client, protocol, sizes):
    board = make_board(benchmark=make_benchmark(**sizes), protocol_key=protocol)
    assert (
        make_result(user, board, client.get("/boards/test/files/default/example.csv").getvalue()).status
        == "scored"
    )


def test_downloads_do_not_depend_on_hidden_labels(client):
    benchmark = make_benchmark(images=60, words=12, train_images=50)
    relabelled = replace(benchmark, test=replace(benchmark.test, words=np.asarray(11 - benchmark.test.words)))
    make_board("one", benchmark=benchmark, synthetic=True)
    make_board("two", benchmark=relabelled, synthetic=True)
    for name in ("example.csv", "test.csv", "words.txt", "train.csv"):
        one, two = (client.get(f"/boards/{slug}/files/default/{name}") for slug in ("one", "two"))
        assert (one.status_code, one.getvalue()) == (200, two.getvalue())
    archive = zipfile.ZipFile(io.BytesIO(client.get("/boards/one/files/default/public.zip").getvalue()))
    assert archive.read("test.csv").decode().split() == list(benchmark.test.names)
    assert sorted(archive.namelist()) == ["test.csv", "train.csv", "words.txt"]


def test_public_truth_is_offered_whole_until_a_curator_hides_it(user, client, tmp_path):
    benchmark = make_benchmark(images=60, words=12, train_images=50)
    board, address = make_board(hidden=False, benchmark=benchmark), "/boards/test/files/default/benchmark.zip"
    assert address in client.get("/boards/test/").text
    (tmp_path / "test.zip").write_bytes(client.get(address).getvalue())
    assert pack(load_benchmark(tmp_path / "test.zip")) == pack(benchmark)
    make_result(user, board)
    assert import_truth(board, "default", benchmark, hidden=True, why="Test").next_truth
    assert client.get(address).status_code == 404
    work_off()
    assert client.get(address).status_code == 404 and address not in client.get("/boards/test/").text


def test_a_file_is_made_once_for_each_version_and_a_missing_one_never(client, monkeypatch):
    board, folder = (
        make_board(hidden=False, benchmark=make_benchmark(images=60, words=12)),
        "/boards/test/files/default",
    )
    first = client.get(f"{folder}/example.csv").getvalue()
    with monkeypatch.context() as patch:
        patch.setattr("leaderboard.reports.downloads.load_truth", None)
        assert client.get(f"{folder}/example.csv").getvalue() == first
        for name in ("train.csv", "test-parts.csv", "..", "nothing"):
            assert client.get(f"{folder}/{name}").status_code == 404
    import_truth(board, "default", make_benchmark(images=61, words=12), hidden=False, why="Test")
    assert len(client.get(f"{folder}/example.csv").getvalue().splitlines()) == 62
