import json
import multiprocessing
import subprocess
import sys
import tracemalloc
from functools import partial

import numpy as np
import pytest

import scoring
from scoring.metrics import parallel
from scoring.protocols import ANNOTATION
from scoring.reading import read_predictions
from scoring.synthetic import make_benchmark, make_scores
from tests.support.needs import ROOT

BENCHMARK = make_benchmark(images=50, words=20, categories=10)


def modules_loaded_by(code):
    script = f"import sys\ntry:\n    {code}\nfinally:\n    print(*sys.modules, file=sys.stderr)"
    run = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True)
    return set(run.stderr.split())


def test_the_protocols_load_no_library_but_numpy():
    loaded = modules_loaded_by("import scoring.protocols")
    assert "scoring.protocols" in loaded
    assert not loaded & {"scipy", "pandas", "httpx"}


def test_help_loads_nothing_heavy():
    loaded = modules_loaded_by("import scoring.cli; scoring.cli.main(['--help'])")
    assert "scoring.cli" in loaded
    assert not loaded & {"numpy", "pandas", "httpx"}


def test_nothing_imports_django_or_celery():
    loaded = modules_loaded_by("from scoring import *; from scoring.cli import check, compare, score, submit")
    assert "numpy" in loaded
    assert not loaded & {"django", "celery"}


def test_the_caller_s_array_is_left_alone():
    scores = make_scores(BENCHMARK)
    scoring.score(BENCHMARK, scores)
    assert (scores == make_scores(BENCHMARK)).all()


def test_scoring_an_array_does_not_copy_it(monkeypatch):
    monkeypatch.setattr(parallel, "usable_threads", lambda: 2)
    benchmark = make_benchmark(images=20_000, words=442)
    scores = make_scores(benchmark)
    tracemalloc.start()
    scoring.score(benchmark, scores)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < scores.nbytes * 0.75


@pytest.mark.parametrize(
    "start", ["atexit.register(score)", "Thread(target=lambda: main_thread().join() or score()).start()"]
)
def test_scoring_works_once_the_main_thread_has_ended(tmp_path, start):
    np.savetxt(path := tmp_path / "scores.txt", make_scores(BENCHMARK))
    script = f"""
import atexit
from threading import Thread, main_thread
import scoring
from scoring.metrics import parallel
from scoring.synthetic import make_benchmark

def score():
    print(scoring.score(make_benchmark(images=50, words=20, categories=10), {str(path)!r}).metrics)

parallel.thread_count = lambda cells: 2
{start}
"""
    run = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True, check=True)
    assert (run.stderr, run.stdout) == ("", f"{scoring.score(BENCHMARK, path).metrics}\n")


def test_a_forked_process_has_threads_of_its_own(monkeypatch):
    monkeypatch.setattr(parallel, "thread_count", lambda cells: 2)
    share_out = partial(parallel.share_out, sum, range(4), 4)
    assert share_out() == [1, 5]
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(share_out).get(timeout=60) == [1, 5]


def test_a_result_is_ready_for_json():
    result = scoring.score(BENCHMARK, make_scores(BENCHMARK))
    parts = [result.metrics, result.notices, result.short, result.retrieval]
    assert json.loads(json.dumps(parts, allow_nan=False)) == parts
    assert [type(end) for end in (*result.intervals["nzr"], *result.intervals["f1"])] == [
        int,
        int,
        float,
        float,
    ]


def test_an_unknown_protocol_is_refused_with_the_choices():
    with pytest.raises(ValueError, match="annotation or categorization"):
        scoring.score(BENCHMARK, make_scores(BENCHMARK), "categorisation")


def test_predictions_read_for_another_protocol_are_refused():
    predictions = read_predictions(make_scores(BENCHMARK), ANNOTATION.catalog(BENCHMARK))
    with pytest.raises(ValueError, match="another benchmark or protocol"):
        scoring.score(BENCHMARK, predictions, "categorization")
