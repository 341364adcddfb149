"""The folder that holds an embedded site's state."""

import fcntl
import secrets
from pathlib import Path


def make_folders(root: Path) -> None:
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in ("broker", "incoming", "private"):
        (root / name).mkdir(mode=0o700, exist_ok=True)


def secret_key(root: Path) -> str:
    """The site's own random key, made on first use."""
    path = root / "secret-key"
    path.touch(mode=0o600)
    with path.open("r+") as file:
        # Web server and worker may start together, and must agree.
        fcntl.flock(file, fcntl.LOCK_EX)
        if not (key := file.read()):
            file.write(key := secrets.token_urlsafe(48))
    return key
