"""Uploads go to disk as they arrive, and are hashed on the way."""

import hashlib
from typing import Any

from django.core.files.uploadedfile import TemporaryUploadedFile
from django.core.files.uploadhandler import TemporaryFileUploadHandler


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
        super().receive_data_chunk(raw_data, start)

    def file_complete(self, file_size: int) -> Any:
        upload: Any = super().file_complete(file_size)
        upload.sha256 = self.digest.hexdigest()
        return upload
