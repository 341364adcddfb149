import subprocess
import sys

import scoring
from scoring.notices import CHANCE
from scoring.protocols import ANNOTATION
from tests.support.needs import ROOT, SHARED, needs_shared


def run_example(folder, out):
    command = [sys.executable, ROOT / "examples/corel5k_baselines.py", folder, "--out", out]
    return subprocess.run(command, capture_output=True, text=True)


@needs_shared
def test_its_files_score_what_the_docs_say(tmp_path):
    assert run_example(SHARED / "upstream/corel5k-eccv2002", tmp_path).returncode == 0
    benchmark = scoring.load_benchmark(SHARED / "benchmarks/corel5k-eccv2002")
    docs = (ROOT / "docs/annoscore.md").read_text(encoding="utf-8")
    for model in ("Co-occurrence", "Translation"):
        result = scoring.score(benchmark, tmp_path / f"corel5k-{model.lower()}.csv")
        figures = " | ".join(metric.format(result.metrics[metric.key]) for metric in ANNOTATION.metrics)
        assert f"| {model}, this script | {figures} |" in docs
        assert CHANCE not in result.notices


def test_it_says_which_file_is_missing(tmp_path):
    run = run_example(tmp_path, tmp_path)
    assert run.returncode == 2
    assert "Corel5k-train-sparse.arff is missing" in run.stderr
