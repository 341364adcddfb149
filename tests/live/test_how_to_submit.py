"""The lines that the page offers for copying, run as they stand."""

import html
import json
import re
import subprocess
import sys

import pytest

import scoring
from leaderboard.services.literature.sandbox import sandbox_benchmark
from scoring.synthetic import make_scores
from tests.support.making import npy
from tests.support.needs import ROOT, library, program


def listing(site, name):
    lines = re.search(rf' id="{name}"><code>(.*?)</code>', site.get("/how-to-submit/").text, re.DOTALL)
    return html.unescape(lines[1])


@pytest.fixture(scope="module")
def api(embedded_site):
    return embedded_site.api()


@pytest.fixture
def run(embedded_site, api, tmp_path):
    def run_lines(name, *command, before=""):
        env = {
            **embedded_site.env,
            "ANNOBOARD_TOKEN": api.token,
            "PYTHONPATH": str(ROOT),
            "no_proxy": "127.0.0.1",
        }
        script = before + listing(embedded_site, name)
        done = subprocess.run([*command, script], cwd=tmp_path, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run_lines


def metrics_of(path):
    return scoring.score(sandbox_benchmark(), path).metrics


def test_the_python_lines_print_the_metrics(run, tmp_path):
    assert run("python", sys.executable, "-c").strip() == str(metrics_of(tmp_path / "scores.npy"))


def test_the_command_and_curl_submit_the_file(run, api, tmp_path):
    (path := tmp_path / "scores.npy").write_bytes(npy(make_scores(sandbox_benchmark(), seed=8)))
    program("curl")
    assert api.result(json.loads(run("curl", "sh", "-c"))["id"])["metrics"] == metrics_of(path)
    this_checkouts = f'annoscore() {{ "{sys.executable}" -m scoring "$@"; }}\n'
    assert f"{metrics_of(path)['f1']:.3f}" in run("command", "sh", "-c", before=this_checkouts)


def test_the_matlab_lines_submit_the_file(run, api, tmp_path):
    submission = re.search(r"id = (\S+)", run("matlab", program("octave-cli"), "--norc", "--eval"))[1]
    assert api.result(submission)["metrics"] == metrics_of(tmp_path / "scores.mat")


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_the_pytorch_lines_save_a_file_whose_order_does_not_matter(embedded_site, api, tmp_path, dtype):
    torch, benchmark = library("torch"), sandbox_benchmark()
    scores = torch.tensor(make_scores(benchmark, seed=9)).to(getattr(torch, dtype))
    model = torch.nn.PReLU(init=1).to(scores.dtype)  # Gives its input back.
    images = list(zip(scores.flip(1), benchmark.test.names, strict=True))
    exec(listing(embedded_site, "pytorch"), defined := {})
    loader, path = (
        torch.utils.data.DataLoader(images, batch_size=64, shuffle=True),
        tmp_path / "scores.parquet",
    )
    defined["save_scores"](model, loader, benchmark.words[::-1], path)
    assert api.score("sandbox", path.read_bytes())["metrics"] == metrics_of(scores.float().numpy())
