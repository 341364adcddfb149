"""A whole site as one zip: `manifest.json`, `tables/LABEL.jsonl` and `files/NAME`."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.utils import timezone

from leaderboard.core.errors import Refusal
from leaderboard.core.storage import local_copy
from leaderboard.models import Submission

from . import database_rows
from .housekeeping import files_of

FORMAT = 1


@contextmanager
def _snapshot() -> Iterator[None]:
    """Read one moment's state while others write on. `atomic` would take SQLite's write lock."""
    begin = "BEGIN" if connection.vendor == "sqlite" else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
    connection.cursor().execute(begin)
    try:
        yield
    finally:
        connection.cursor().execute("ROLLBACK")


def applied_migrations() -> list[database_rows.Migration]:
    return sorted(MigrationRecorder(connection).applied_migrations())


def unknown(migrations: list[database_rows.Migration]) -> bool:
    """Whether a later release made any of them."""
    loader = MigrationLoader(None)
    return bool(set(migrations) - set(loader.disk_migrations or ()))


def write_backup(target: IO[bytes]) -> tuple[dict[str, Any], list[str]]:
    """Returns the manifest, and the names of any files that the storage has lost."""
    with ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with _snapshot():
            migrations = applied_migrations()
            if not migrations:
                raise Refusal("There is no site here to back up. Check ANNOBOARD_DATA_DIR and DATABASE_URL.")
            if unknown(migrations):
                raise Refusal("This database belongs to a later release. Back it up with that one.")
            tables = {
                label: _write_table(archive, label, model)
                for label, model in database_rows.tables_at(migrations).items()
            }
            names = files_of(Submission.objects.all())
        # Files never change, so those of the snapshot can be copied after it.
        missing = {name for name in sorted(names) if not _write_file(archive, name)}
        manifest = {
            "format": FORMAT,
            "made": timezone.now().isoformat(),
            "migrations": migrations,
            "tables": tables,
            "files": len(names) - len(missing),
        }
        archive.writestr("manifest.json", json.dumps(manifest, indent=1))
    # Housekeeping removes the files of unscored uploads, and a deleted account takes its own with it.
    return manifest, sorted(missing & files_of(Submission.objects.exclude(status__in=Submission.UNSCORED)))


def _write_table(archive: ZipFile, label: str, model: Any) -> dict[str, int | None]:
    count = 0
    with archive.open(f"tables/{label}.jsonl", "w", force_zip64=True) as member:
        for line in database_rows.dump(model):
            member.write(line)
            count += 1
    return {"rows": count, "last_id": database_rows.last_id(model)}


def _write_file(archive: ZipFile, name: str) -> bool:
    with suppress(FileNotFoundError), local_copy(name) as path, path.open("rb") as file:
        # Stored as it is: scores hardly compress, and trying would take ten times as long.
        with archive.open(ZipInfo(f"files/{name}"), "w", force_zip64=True) as member:
            shutil.copyfileobj(file, member, 2**20)
        return True
    return False
