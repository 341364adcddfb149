"""The package at work outside the checkout. It borrows the tests' own dependencies, to be quick."""

import json
import re
import shutil
import subprocess
import sys

import pytest

from tests.support.faults import Upload
from tests.support.live import Site
from tests.support.needs import ROOT, program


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
    pip = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation"]
    run(*pip, "--target", installed, package(source))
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
