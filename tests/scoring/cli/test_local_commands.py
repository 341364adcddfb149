import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

import scoring
from scoring.cli import main
from scoring.loading import write_benchmark
from scoring.synthetic import make_benchmark, make_scores
from tests.support.needs import ROOT

TINY = [ROOT / "examples/tiny", ROOT / "examples/tiny-scores.csv"]
CATEGORIES = [
    ROOT / "examples/categories",
    ROOT / "examples/categories-scores.csv",
    "--protocol",
    "categorization",
]


@pytest.fixture
def annoscore(capsys):
    def run(*arguments, status=0):
        assert main([str(argument) for argument in arguments]) == status
        out, err = capsys.readouterr()
        assert not (out if status else err)
        return err if status else out

    return run


@pytest.fixture
def word_lists(tmp_path):
    path = tmp_path / "lists.csv"
    path.write_text("a,sky,jet\nb,snow\nc,water\nd,sky\n")
    return path


def lines(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_score_prints_metrics_intervals_and_notices(annoscore):
    text = annoscore("score", *TINY)
    low, high = scoring.score(scoring.load_benchmark(TINY[0]), TINY[1]).intervals["f1"]
    assert f"F1 0.543 {low:.3f} to {high:.3f}" in lines(text)
    assert "Note: Scores tie at fifth place" in text
    assert "polar bear" not in text
    assert "polar bear 1 3 1 0.333 1.000 0.750" in lines(annoscore("score", *TINY, "--per-word"))
    assert any(line.startswith("th=0.0649 0.0654") for line in lines(annoscore("score", *CATEGORIES)))


def test_python_m_scoring_gives_the_library_s_figures_as_json():
    run = subprocess.run(
        [sys.executable, "-m", "scoring", "score", *TINY, "--json"], cwd=ROOT, capture_output=True
    )
    document, result = json.loads(run.stdout), scoring.score(scoring.load_benchmark(TINY[0]), TINY[1])
    assert (run.returncode, document["metrics"], document["notices"]) == (0, result.metrics, result.notices)


def test_word_lists_show_no_retrieval_figures(annoscore, word_lists):
    document = json.loads(annoscore("score", TINY[0], word_lists, "--json", "--per-word"))
    assert document["per_word"][0] == {
        "word": "sky",
        "wH": 2,
        "wauto": 2,
        "wC": 1,
        "P": 0.5,
        "R": 0.5,
        "AP": None,
    }
    assert "MAP (All) –" in lines(annoscore("score", TINY[0], word_lists))
    assert "MAP (All) 0.817 – – – no test" in lines(annoscore("compare", *TINY, word_lists))


@pytest.mark.parametrize("command", ["score", "check"])
def test_refused_input_exits_2_with_its_cause(annoscore, command, word_lists, tmp_path):
    word_lists.write_text("a,skye,jet\nb,snow\nc,water\nd,sky\n")
    assert "skye" in annoscore(command, TINY[0], word_lists, "--json", status=2)
    assert "absent.csv" in annoscore(command, TINY[0], tmp_path / "absent.csv", status=2)
    assert "folder" in annoscore(command, tmp_path / "absent", TINY[1], status=2)
    assert "categories.csv" in annoscore(command, *TINY, "--protocol", "categorization", status=2)


def test_categories_have_no_per_word_table(annoscore):
    assert "--per-word" in annoscore("score", *CATEGORIES, "--per-word", status=2)


def test_check_needs_only_a_zip_of_ids_and_words(annoscore, word_lists, tmp_path):
    public = tmp_path / "public"
    public.mkdir()
    shutil.copy(TINY[0] / "words.txt", public)
    (public / "test.csv").write_text("a\nb\nc\nd\n")
    archive = shutil.make_archive(public, "zip", public)
    assert "is valid" in annoscore("check", archive, TINY[1])
    checked = json.loads(annoscore("check", archive, word_lists, "--json"))
    assert (checked["images"], checked["ranked"]) == (4, False)
    assert any("Fewer than five" in notice for notice in checked["notices"])


def test_compare_says_which_is_better(annoscore, tmp_path):
    benchmark = make_benchmark(images=200, words=50)
    folder, weak, strong = tmp_path / "benchmark", tmp_path / "weak.npy", tmp_path / "strong.npy"
    write_benchmark(benchmark, folder)
    np.save(weak, make_scores(benchmark, skill=0.2))
    np.save(strong, make_scores(benchmark, skill=1.5))
    assert annoscore("compare", folder, weak, strong).count("B is better") == 6
    assert annoscore("compare", folder, weak, weak).count("within noise") == 6
    document = json.loads(annoscore("compare", folder, strong, weak, "--json"))
    gain = document["a"]["metrics"]["f1"] - document["b"]["metrics"]["f1"]
    assert document["differences"]["f1"] == {"difference": gain, "p_value": 0.0001, "significant": True}


def test_compare_names_the_refused_file(annoscore, word_lists):
    word_lists.write_text("a,sky\nb,snow\nc,water\n")
    assert annoscore("compare", *TINY, word_lists, status=2).startswith(f"{word_lists}: ")
