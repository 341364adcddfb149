"""Private storage for truth and uploads, on the local disk or in a bucket. Nothing in it has a URL."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files.storage import FileSystemStorage, default_storage, storages


class StorageUnavailable(Exception):
    """The storage is down or full. This says nothing about the file."""


def sync(path: Path) -> None:
    """Make a file, and its name, survive a power cut."""
    for part in (path, path.parent):
        descriptor = os.open(part, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class DiskStorage(FileSystemStorage):
    """A file is on the disk before the database can promise that it is."""

    def _save(self, name: str, content: Any) -> str:
        name = super()._save(name, content)  # type: ignore[misc]
        sync(Path(self.path(name)))
        return name

    def discard_unfinished(self, folder: str, before: datetime) -> None:
        """Nothing to do: a file that was left half written is in its folder like any other."""


@contextmanager
def reaching_storage() -> Iterator[None]:
    try:
        yield
    except FileNotFoundError:
        raise
    except Exception as error:  # Disks, boto3 and its HTTP client each have errors of their own.
        raise StorageUnavailable(repr(error)) from error


def stored_names(folder: str) -> list[str]:
    try:
        return [f"{folder}/{name}" for name in default_storage.listdir(folder)[1]]
    except FileNotFoundError:
        return []


@contextmanager
def local_copy(name: str) -> Iterator[Path]:
    """A stored file as a path, which the readers need in order to seek and to map it."""
    storage: Any = storages["default"]
    if not hasattr(storage, "download"):
        path = Path(storage.path(name))
        # A file that we have lost must not be rejected as the uploader's fault.
        with reaching_storage():
            path.open("rb").close()
        yield path
        return
    with tempfile.NamedTemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR) as copy:
        with reaching_storage():
            storage.download(name, Path(copy.name))
        yield Path(copy.name)


def discard(name: str) -> None:
    """Delete a stored file. Housekeeping removes one that cannot be deleted now."""
    with suppress(StorageUnavailable), reaching_storage():
        default_storage.delete(name)
