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
from tests.support.needs import ROOT, SHARED, needs_shared
from tests.support.services import free_port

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


@pytest.fixture
def seeds(tmp_path):
    """A benchmark's folder and three runs on it, with their results."""
    benchmark = make_benchmark(images=200, words=30)
    write_benchmark(benchmark, tmp_path / "benchmark")
    files = [tmp_path / f"seed{seed}.npy" for seed in range(3)]
    for seed, file in enumerate(files):
        np.save(file, make_scores(benchmark, seed=seed))
    return tmp_path / "benchmark", files, [scoring.score(benchmark, file).metrics for file in files]


def test_several_runs_give_the_mean_and_the_sample_deviation(annoscore, seeds):
    folder, files, results = seeds
    document = json.loads(annoscore("score", folder, *files, "--json"))
    assert [(run["file"], run["metrics"]) for run in document["runs"]] == list(
        zip(map(str, files), results, strict=True)
    )
    for key in results[0]:
        values = [result[key] for result in results]
        assert document["metrics"][key] == pytest.approx(np.mean(values), abs=1e-12)
        assert document["sd"][key] == pytest.approx(np.std(values, ddof=1), abs=1e-12)
    mean, sd = document["metrics"]["f1"], document["sd"]["f1"]
    assert sd > 0.001
    text = annoscore("score", folder, *files)
    assert f"F1 {mean:.3f} ± {sd:.3f}" in lines(text)
    assert text.count("Read as") == 1
    *comments, row = annoscore("score", folder, *files, "--latex").splitlines()
    assert all(line.startswith("% ") for line in comments)
    assert row.split(" & ")[3] == rf"{mean:.3f} $\pm$ {sd:.3f}"
    assert (row.count("&"), row[-2:]) == (6, r"\\")


def test_a_metric_that_one_run_lacks_has_no_mean(annoscore, word_lists):
    document = json.loads(annoscore("score", *TINY, word_lists, "--json"))
    assert (document["metrics"]["map"], document["sd"]["map"]) == (None, None)
    assert document["runs"][0]["metrics"]["map"] > 0
    assert annoscore("score", *TINY, word_lists, "--latex").endswith("& -- & -- \\\\\n")


def test_one_refused_run_refuses_them_all(annoscore, seeds):
    folder, files, _ = seeds
    np.save(files[1], np.zeros((3, 3)))
    assert annoscore("score", folder, *files, status=2).startswith(f"{files[1]}: ")
    assert "twice" in annoscore("score", folder, files[0], files[0], status=2)
    assert "one file" in annoscore("score", folder, *files, "--per-word", status=2)


def test_each_image_s_assigned_words(annoscore, word_lists):
    assigned = json.loads(annoscore("score", TINY[0], word_lists, "--assigned", "--json"))["assigned"]
    assert assigned == {"a": ["sky", "jet"], "b": ["snow"], "c": ["water"], "d": ["sky"]}
    assert "a: sky, jet" in lines(annoscore("score", TINY[0], word_lists, "--assigned"))


@needs_shared
def test_a_public_benchmark_is_scored_by_name_under_its_own_protocol(annoscore):
    assert "voc2007: 4,952 test images" in annoscore("fetch", "voc2007", "--from", SHARED / "upstream")
    voc = ["voc2007", SHARED / "examples/voc2007-detector.csv.gz"]
    shown = {
        line.split()[0]: line.split()[1] for line in lines(annoscore("score", *voc))[::-1] if " to " in line
    }
    assert (shown["mAP"], shown["CF1"], shown["OF1"]) == ("81.6", "65.1", "69.6")
    document = json.loads(annoscore("score", *voc, "--threshold", "0.3", "--json"))
    assert (document["threshold"], round(document["metrics"]["cf1"], 6)) == (0.3, 0.742185)
    assert "is valid" in annoscore("check", *voc, "--threshold", "0.3")
    assert annoscore("compare", *voc, voc[1]).count("within noise") == 13


def test_fetch_lists_addresses_and_explains_what_goes_wrong(annoscore):
    place, address = annoscore("fetch", "coco2014", "--list").split()
    assert (place, address.rpartition("/")[2]) == ("coco2014/val_anno.json", "val_anno.json")
    assert "There are corel5k-eccv2002, " in annoscore("fetch", "corel5k", status=2)
    nowhere = f"http://127.0.0.1:{free_port()}"
    assert "--from DIR" in annoscore("fetch", "openimages-rare", "--mirror", nowhere, status=1)
