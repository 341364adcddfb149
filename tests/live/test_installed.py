"""The packages at work outside the checkout. The site borrows the tests' own dependencies, to be quick."""

import json
import re
import shutil
import subprocess
import sys
import tomllib

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import scoring
from tests.support.faults import Upload
from tests.support.live import Site
from tests.support.needs import ROOT, outside_checkout, program

PIP = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation"]
TINY = scoring.load_benchmark(ROOT / "examples/tiny")
SAVE = {
    "npy": lambda frame, path: np.save(path, frame.to_numpy()),
    "parquet": pd.DataFrame.to_parquet,
    "xlsx": lambda frame, path: frame.to_excel(path),
    "mat": lambda frame, path: savemat(path, {"scores": frame.to_numpy()}),
}


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def wheel(source):
    run(sys.executable, "-m", "build", "--no-isolation", source)
    return next(source.glob("dist/*.whl"))


def git_url(source):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Test"]):
        run(program("git"), *step, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_the_installed_commands_do_the_main_job(tmp_path, package):
    (source := tmp_path / "source").mkdir()
    # No more than a Docker image is built from.
    for name in [".gitignore", *re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE)]:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    installed = tmp_path / "installed"
    run(*PIP, "--target", installed, package(source))
    shutil.rmtree(source)
    site = Site(
        tmp_path / "home", PYTHONPATH=str(installed), HOME=str(tmp_path / "home"), ANNOBOARD_DATA_DIR=""
    )
    site.command, site.cwd, site.data = [installed / "bin/annoboard"], site.folder, site.folder / ".annoboard"
    with site:
        page = site.get("/boards/corel5k/").text
        assert "Co-occurrence" in page
        for path in [
            *re.findall(r'"(/static/[^"]+)"', page),
            "/static/admin/css/base.css",
            "/accounts/login/",
        ]:
            site.get(path).raise_for_status()
        Upload(site, site.api()).assert_scored_once()
    tiny = [ROOT / "examples/tiny", ROOT / "examples/tiny-scores.csv"]
    printed = run(installed / "bin/annoscore", "score", *tiny, "--json", cwd=site.folder, env=site.env)
    assert printed == run(sys.executable, "-m", "scoring", "score", *tiny, "--json", cwd=ROOT)
    assert json.loads(printed)["metrics"]


def test_the_scorer_installs_alone(scorer_alone, tmp_path):
    installed = run(scorer_alone / "pip", "freeze", env=outside_checkout()).lower()
    assert "annoscore" in installed
    assert not re.search("annoboard|django|celery|boto|psycopg|redis|gunicorn|matplotlib", installed)
    score = [scorer_alone / "annoscore", "score", ROOT / "examples/tiny"]
    for name in ("scores.npy", "scores.parquet", "scores.xlsx", "scores.mat"):
        frame = pd.read_csv(ROOT / "examples/tiny-scores.csv", index_col=0)
        frame = frame.loc[list(TINY.test.names), list(TINY.words)]
        SAVE[name.partition(".")[2]](frame, tmp_path / name)
        printed = run(*score, tmp_path / name, "--json", cwd=tmp_path, env=outside_checkout())
        assert json.loads(printed)["metrics"] == scoring.score(TINY, frame).metrics


def test_the_scorer_installs_from_a_git_url(tmp_path):
    shutil.copytree(ROOT / "scoring", tmp_path / "source/scoring")
    run(*PIP, "--target", tmp_path / "installed", git_url(tmp_path / "source") + "#subdirectory=scoring")
    sources = {path.relative_to(ROOT) for path in ROOT.glob("scoring/**/*.py")}
    installed = tmp_path / "installed"
    assert {path.relative_to(installed) for path in installed.glob("**/*.py")} == sources
    assert (installed / "bin/annoscore").exists()


def test_the_site_installs_all_that_the_scorer_needs():
    site, scorer = (
        tomllib.loads((ROOT / folder / "pyproject.toml").read_text())["project"]
        for folder in (".", "scoring")
    )
    assert set(scorer["dependencies"]) <= set(site["dependencies"])
    assert scorer["version"] == site["version"]
