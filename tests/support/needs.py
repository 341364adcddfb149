"""What a test needs from the machine."""

import importlib.util
import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="the real labels in ../shared are not here")


def program(*names):
    """The path of a program. Without it a test is skipped, except in CI, where it fails."""
    debian_postgresql = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")), reverse=True)
    path = os.pathsep.join([*debian_postgresql, os.environ["PATH"]])
    for name in names:
        if found := shutil.which(name, path=path):
            return found
    return missing(f"{names[0]} is not installed; .ci/run shows how to get it")


def library(name):
    """A Python package that is too large for every developer to install. Missing, it is like a program."""
    if not importlib.util.find_spec(name):
        missing(f"{name} is not installed; run: .venv/bin/pip install {name}")
    return importlib.import_module(name)


def missing(reason):
    """Skip the test, or fail it in CI."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def outside_checkout():
    """An environment in which a command finds only what was installed."""
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
