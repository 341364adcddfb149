"""Housekeeping on a real S3 server."""

from datetime import timedelta

import pytest
from django.utils import timezone

from leaderboard.core.s3 import Storage


@pytest.fixture
def storage(s3, monkeypatch):
    for name, value in s3.env.items():
        monkeypatch.setenv(name, value)
    return Storage(bucket_name="annoboard")


def test_a_file_that_has_gone_is_reported_as_on_a_disk(storage):
    with pytest.raises(FileNotFoundError):
        storage.get_modified_time("uploads/gone")


def test_only_our_old_unfinished_uploads_are_discarded(s3, storage):
    def unfinished():
        return {upload["Key"] for upload in s3.client.list_multipart_uploads(Bucket="annoboard")["Uploads"]}

    for key in ("uploads/broken", "backups/theirs"):
        upload = s3.client.create_multipart_upload(Bucket="annoboard", Key=key)["UploadId"]
        s3.client.upload_part(Bucket="annoboard", Key=key, UploadId=upload, PartNumber=1, Body=b"a part")
    storage.discard_unfinished("uploads", timezone.now() - timedelta(hours=1))
    assert unfinished() == {"uploads/broken", "backups/theirs"}
    storage.discard_unfinished("uploads", timezone.now() + timedelta(hours=1))
    assert unfinished() == {"backups/theirs"}
