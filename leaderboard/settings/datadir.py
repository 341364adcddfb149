"""The folder that holds an embedded site's state."""

import fcntl
import os
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def make_folders(root: Path) -> None:
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in ("incoming", "private"):
        (root / name).mkdir(mode=0o700, exist_ok=True)


def database(root: Path) -> Path:
    """SQLite would let every user read its files, in a folder that the operator made."""
    path = root / "annoboard.sqlite3"
    if not path.exists():
        path.touch(mode=0o600)
    return path


def secret_key(root: Path) -> str:
    """The site's own random key, made on first use."""
    path = root / "secret-key"
    path.touch(mode=0o600)
    with path.open("r+") as file:
        # Web server and worker may start together, and must agree.
        fcntl.flock(file, fcntl.LOCK_EX)
        if not (key := file.read()):
            file.write(key := secrets.token_urlsafe(48))
            file.flush()
            os.fsync(file.fileno())
    return key


@contextmanager
def occupied(root: Path) -> Iterator[None]:
    """Keep others who would run or replace this site out of its folder. Raises BlockingIOError."""
    with (root / "running.lock").open("a") as file:
        # The processes of a site that was just killed need a moment to go.
        for patience in range(20, -1, -1):
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if not patience:
                    raise
                time.sleep(0.1)
        yield
