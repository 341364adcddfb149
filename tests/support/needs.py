"""What a test needs from the machine."""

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
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    return stop(f"{names[0]} is not installed")
