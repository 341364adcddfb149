import io
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from leaderboard.models import Board
from scoring.benchmarks.model import Labels
from scoring.synthetic import make_benchmark
from tests.support.making import make_board

SHUFFLED = np.random.default_rng(0).permutation(60).tolist()
ANIMALS = ["cat", "dog,fox", "fox"]


@pytest.fixture
def load(tmp_path):
    def run(*options, **files):
        for name, lines in files.items():
            (tmp_path / f"{name}.csv").write_text("\n".join(lines))
        call_command("import_benchmark", "pets", str(tmp_path), *options, stdout=(said := io.StringIO()))
        return said.getvalue()

    return run


def lines(pattern, numbers=range(60)):
    return [f"{pattern.format(number)},{ANIMALS[place % 3]}" for place, number in enumerate(numbers)]


@pytest.mark.parametrize(
    ("test", "train"), [("p{}", "p{}"), ("p{}", "all/P{}.jpg"), ("val/p{}.png", "p{}"), ("{}", "{:06}.jpg")]
)
def test_hidden_test_images_may_not_be_in_the_training_labels(load, test, train):
    files = {"test": lines(test), "train": lines(train, range(58, 99))}
    with pytest.raises(CommandError, match="has 2 of the test ids"):
        load(**files)
    assert not Board.objects.filter(slug="pets").exists()
    assert "public truth" in load("--truth", "public")


def test_images_in_folders_of_their_own_may_be_numbered_alike(load):
    assert "hidden truth" in load(test=lines("test/{}.jpg"), train=lines("train/{}.jpg"))


def test_stored_training_labels_are_offered_without_hidden_test_images(client):
    benchmark = make_benchmark(images=60, words=12, train_images=50)
    names = (*benchmark.test.names[:5], *benchmark.train.names[5:])
    make_board(benchmark=replace(benchmark, train=Labels(names, benchmark.train.rows, benchmark.train.words)))
    alone, zipped = (
        client.get(f"/boards/test/files/default/{it}").getvalue() for it in ("train.csv", "public.zip")
    )
    assert [line.partition(",")[0] for line in alone.decode().splitlines()] == list(names[5:])
    assert zipfile.ZipFile(io.BytesIO(zipped)).read("train.csv") == alone


def by_label(numbers):
    return [f"p{number},{ANIMALS[place // 20]}" for place, number in enumerate(numbers)]


def test_hidden_labels_may_not_be_sorted_by_label(load):
    with pytest.raises(CommandError, match="sorted by their labels"):
        load(test=by_label(SHUFFLED))
    assert "neighbouring" not in load(test=sorted(by_label(SHUFFLED)))


def test_an_order_that_luck_explains_is_taken(load):
    assert "hidden truth" in load("--feedback", "0", test=["z,cat", "a,cat", "m,dog", "b,dog", "k,fox"])


def test_the_command_gives_the_warnings_of_the_preview(load):
    said = load(test=by_label(range(60)))
    assert "neighbouring ids" in said and "no train.csv" in said
