import shutil
import sys
import tempfile
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.management import BaseCommand

from leaderboard.management.site_command import alone_in_folder, plain_errors
from leaderboard.ops.restore import restore


@contextmanager
def _seekable(name: str) -> Iterator[IO[bytes]]:
    if name != "-":
        with Path(name).open("rb") as file:
            yield file
        return
    with tempfile.TemporaryFile(dir=settings.FILE_UPLOAD_TEMP_DIR) as copy:
        shutil.copyfileobj(sys.stdin.buffer, copy)
        yield copy


class Command(BaseCommand):
    help = "Make this site, which must be stopped, the one in a backup."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="a backup, or - for standard input")
        parser.add_argument("--replace", action="store_true", help="discard the site that is here")

    @plain_errors()
    def handle(self, **options: Any) -> None:
        with alone_in_folder(), _seekable(options["file"]) as source:
            manifest = restore(source, replace=options["replace"])
        self.stdout.write(f"Restored the site as of {manifest['made'][:16].replace('T', ' ')} UTC.")
