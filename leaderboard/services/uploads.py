"""Uploads go to disk as they arrive, and are hashed on the way."""

import errno
import hashlib
import os
import shutil
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.core.files.storage import storages
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.core.files.uploadhandler import TemporaryFileUploadHandler

from leaderboard.core.storage import DiskStorage

RESERVED_BYTES = 256 * 2**20
SYNC_BYTES = 8 * 2**20


def room_for_uploads() -> int:
    """Uploads leave the end of the disk to the database, so that what was accepted can still be scored."""
    disk = shutil.disk_usage(settings.DATA_DIR / "incoming")
    return disk.free - min(RESERVED_BYTES, disk.total // 20)


class HashedUpload(TemporaryUploadedFile):
    """The type of every uploaded file."""

    size: int
    sha256: str


class HashingUploadHandler(TemporaryFileUploadHandler):
    chunk_size = 2**19

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        self.digest = hashlib.sha256()

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        self.digest.update(raw_data)
        if len(raw_data) > room_for_uploads():
            raise OSError(errno.ENOSPC, "The disk is nearly full")
        super().receive_data_chunk(raw_data, start)
        # The network fills its buffers meanwhile, and little is left to wait for after the last byte.
        if start % SYNC_BYTES + len(raw_data) >= SYNC_BYTES and isinstance(storages["default"], DiskStorage):
            os.fsync(self.file.fileno())

    def file_complete(self, file_size: int) -> Any:
        upload: Any = super().file_complete(file_size)
        upload.sha256 = self.digest.hexdigest()
        return upload

    def upload_interrupted(self) -> None:
        # Closing flushes, which fails on a full disk.
        with suppress(OSError):
            super().upload_interrupted()
