"""Making this site the one in a backup. Until the one commit, the database stays as it was."""

import json
import re
import shutil
import zlib
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from leaderboard.core.errors import Refusal
from leaderboard.core.storage import reaching_storage
from leaderboard.models import TruthVersion, User
from leaderboard.services.accounts import FIRST_CURATOR

from . import database_rows
from .backup import FORMAT, applied_migrations, unknown
from .housekeeping import storage_mark
from .startup import alone_with_schema, prepare

FILE_MEMBER = re.compile(r"files/((?:truth|uploads)/\w[\w.-]*)")


def restore(source: IO[bytes], *, replace: bool) -> dict[str, Any]:
    _require_stopped()
    if (tables := _tables()) and User._meta.db_table not in tables:
        raise Refusal("This database holds another program's tables. Restore into an empty one.")
    if tables and not replace and _has_content():
        raise Refusal(
            "This site has accounts or truth of its own. To replace all of it with the backup, add --replace."
        )
    archive, manifest = _open(source)
    old_mark = applied_migrations() and storage_mark()
    with archive, alone_with_schema():
        for member in archive.namelist():
            if match := FILE_MEMBER.fullmatch(member):
                _restore_file(archive, member, match[1])
        # SQLite can be told to leave foreign keys alone only outside a transaction.
        with connection.constraint_checks_disabled(), transaction.atomic():
            _drop_tables()
            _load_tables(archive, manifest)
    prepare()
    if old_mark:
        default_storage.delete(old_mark)
    return manifest


def _open(source: IO[bytes]) -> tuple[ZipFile, dict[str, Any]]:
    try:
        archive = ZipFile(source)
        manifest = json.loads(archive.read("manifest.json"))
        migrations = manifest["migrations"] = [tuple(key) for key in manifest["migrations"]]
        if manifest["format"] > FORMAT or unknown(migrations):
            raise Refusal("A later release made this backup. Upgrade AnnoBoard, then restore it.")
        members = set(archive.namelist())
        if (
            archive.testzip()
            or not {f"tables/{label}.jsonl" for label in database_rows.tables_at(migrations)} <= members
            or sum(bool(FILE_MEMBER.fullmatch(member)) for member in members) != manifest["files"]
        ):
            raise BadZipFile
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError, zlib.error) as error:
        raise Refusal("This is not an AnnoBoard backup, or it is damaged. Nothing was changed.") from error
    return archive, manifest


def _require_stopped() -> None:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() "
                "AND application_name = 'annoboard' AND pid <> pg_backend_pid()"
            )
            if cursor.fetchone():
                raise Refusal("A site is running on this database. Stop its web servers and workers first.")


def _has_content() -> bool:
    """Whether there is more than a first start makes."""
    return (
        User.objects.exclude(email=FIRST_CURATOR, last_login=None, tokens=None).exists()
        or TruthVersion.objects.count() > 1
    )


def _restore_file(archive: ZipFile, member: str, name: str) -> None:
    size = archive.getinfo(member).file_size
    with reaching_storage():
        # A name always stands for the same bytes.
        if default_storage.exists(name) and default_storage.size(name) == size:
            return
    with archive.open(member) as content, TemporaryUploadedFile(name, None, size, None) as copy:
        shutil.copyfileobj(content, copy, 2**20)
        copy.flush()
        with reaching_storage():
            default_storage.delete(name)
            default_storage.save(name, copy)


def _tables() -> list[str]:
    """Those that a restore replaces. Any Django site has some of these names."""
    ours = ("leaderboard_", "account_", "auth_", "django_", "rate_limits")
    return [table for table in connection.introspection.table_names() if table.startswith(ours)]


def _drop_tables() -> None:
    cascade = "CASCADE" if connection.vendor == "postgresql" else ""
    for table in _tables():
        connection.cursor().execute(f"DROP TABLE {connection.ops.quote_name(table)} {cascade}")


def _load_tables(archive: ZipFile, manifest: dict[str, Any]) -> None:
    executor = MigrationExecutor(connection)
    # Targets are planned in order, and naming a migration after its successor would undo that one.
    latest = dict(sorted(key for key in manifest["migrations"] if key in executor.loader.graph.nodes))
    executor.migrate(list(latest.items()))
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET CONSTRAINTS ALL DEFERRED")
    tables = database_rows.tables_at(manifest["migrations"])
    for label, model in tables.items():
        # A migration may have made rows that the backup has too.
        connection.cursor().execute(f"DELETE FROM {connection.ops.quote_name(model._meta.db_table)}")
        with archive.open(f"tables/{label}.jsonl") as lines:
            database_rows.load(model, lines)
        if last := manifest["tables"][label]["last_id"]:
            database_rows.set_last_id(model, last)
    connection.check_constraints()
