"""Private storage in an S3 bucket."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from boto3.s3.transfer import TransferConfig
from botocore.config import Config
from botocore.exceptions import ClientError
from storages.backends.s3 import S3Storage


@contextmanager
def _like_a_disk(name: str) -> Iterator[None]:
    """Report a missing file as the disk's storage does."""
    try:
        yield
    except ClientError as error:
        if error.response["ResponseMetadata"]["HTTPStatusCode"] == 404:
            raise FileNotFoundError(name) from error
        raise


class Storage(S3Storage):
    def __init__(self, **options: Any) -> None:
        client = Config(connect_timeout=3, read_timeout=30, retries={"mode": "standard"})
        super().__init__(client_config=client, transfer_config=TransferConfig(max_concurrency=4), **options)
        self._forget_client()
        os.register_at_fork(after_in_child=self._forget_client)

    def _forget_client(self) -> None:
        # One client for a process: one for each thread costs too much, and a child must not share sockets.
        self._connections, self._bucket = SimpleNamespace(), None

    def download(self, name: str, path: Path) -> None:
        """Unlike `open`, this never holds the whole file in memory."""
        with _like_a_disk(name), path.open("wb") as file:
            self.bucket.download_fileobj(name, file, Config=self.transfer_config)

    def get_modified_time(self, name: str) -> datetime:
        with _like_a_disk(name):
            return super().get_modified_time(name)

    def discard_unfinished(self, folder: str, before: datetime) -> None:
        """A large file is sent in parts. If its process dies, the bucket keeps those, unlisted, for ever."""
        for upload in self.bucket.multipart_uploads.filter(Prefix=f"{folder}/"):
            with suppress(FileNotFoundError), _like_a_disk(upload.object_key):
                # SeaweedFS dates only the parts.
                dates = [upload.initiated, *(part.last_modified for part in upload.parts.all())]
                if max(filter(None, dates), default=before) < before:
                    upload.abort()
