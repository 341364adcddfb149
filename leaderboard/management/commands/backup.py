import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError

from leaderboard.core.storage import sync
from leaderboard.management.site_command import plain_errors
from leaderboard.ops.backup import write_backup


class Command(BaseCommand):
    help = "Write the database, the truth and the uploads to one file. The site may go on running."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="a new file, or - for standard output")

    @plain_errors()
    def handle(self, **options: Any) -> None:
        if options["file"] == "-":
            _, lost = write_backup(sys.stdout.buffer)
        else:
            lost = self._write(Path(options["file"]))
        if lost:
            raise CommandError(
                "\n".join(["The backup is made, but the storage has lost these files:", *lost])
            )

    def _write(self, path: Path) -> list[str]:
        if path.exists() and not (path.is_file() and path.stat().st_size == 0):
            raise CommandError(f"{path} exists. A backup never overwrites anything: choose a new name.")
        if not path.parent.is_dir():
            raise CommandError(f"There is no folder {path.parent}.")
        # The name appears only once the backup is whole.
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".unfinished-") as folder:
            (draft := Path(folder, path.name)).touch(0o600)
            with draft.open("wb") as file:
                manifest, lost = write_backup(file)
            sync(draft)
            draft.rename(path)
        sync(path)
        self.stdout.write(f"Wrote {path}, with {manifest['files']:,} stored files. It holds hidden truth.")
        return lost
