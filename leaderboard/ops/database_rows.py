"""A database's rows as JSON, exactly, and alike for SQLite and PostgreSQL.

Models come from the migrations that the database has had, not from the code, so any later release can read
and write the tables as they were. Django's own serializer would round timestamps to milliseconds.
"""

import base64
import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from django.db import connection, models
from django.db.migrations.loader import MigrationLoader

from leaderboard.core.mail import send_letter

Migration = tuple[str, str]
PASSING = {"sessions.session", "leaderboard.heartbeat"}
# A letter may hold a link that resets a password, and a restored one would be sent a second time.
PASSING_ROWS = {"leaderboard.task": models.Q(function=send_letter.name)}
BATCH = 100


def tables_at(migrations: Iterable[Migration]) -> dict[str, Any]:
    """The models whose rows last, by label."""
    loader = MigrationLoader(None)
    nodes: Any = [key for key in migrations if key in loader.graph.nodes]
    apps = loader.project_state(nodes).apps
    return {
        model._meta.label_lower: model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy and model._meta.label_lower not in PASSING
    }


def _as_text(value: object) -> str:
    return base64.b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def dump(model: Any) -> Iterator[bytes]:
    rows = model._base_manager.exclude(PASSING_ROWS.get(model._meta.label_lower, models.Q()))
    for row in rows.order_by("pk").values().iterator(BATCH):
        yield json.dumps(row, default=_as_text).encode() + b"\n"


def load(model: Any, lines: Iterable[bytes]) -> None:
    fields = {field.attname: field for field in model._meta.concrete_fields}
    for field in fields.values():
        field.auto_now = field.auto_now_add = False
    rows = (
        model(**{name: fields[name].to_python(value) for name, value in json.loads(line).items()})
        for line in lines
    )
    while batch := list(islice(rows, BATCH)):
        model._base_manager.bulk_create(batch)


def last_id(model: Any) -> int | None:
    """The highest id ever given. Histories and citations name deleted rows, so none may be given again."""
    if not isinstance(model._meta.pk, models.AutoField):
        return None
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
        else:
            cursor.execute("SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))", _sequence(model))
        return cursor.fetchone()[0]


def set_last_id(model: Any, last: int) -> None:
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [model._meta.db_table])
            cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [model._meta.db_table, last])
        else:
            cursor.execute("SELECT setval(pg_get_serial_sequence(%s, %s), %s)", [*_sequence(model), last])


def _sequence(model: Any) -> list[str]:
    return [connection.ops.quote_name(model._meta.db_table), model._meta.pk.column]
