"""A web process's many threads share a few PostgreSQL connections. Django's own pool needs psycopg 3."""

from django.conf import settings
from django.db import connection


def share_connections() -> None:
    """From now on, each new thread borrows a connection for no longer than a request."""
    database = settings.DATABASES["default"]
    if "postgresql" in database["ENGINE"]:
        database.update(ENGINE=__name__, CONN_MAX_AGE=0)


def give_back_connection() -> None:
    """Call this before waiting for something slow. The next query borrows a connection again."""
    if connection.settings_dict["ENGINE"] == __name__ and not connection.in_atomic_block:
        connection.close()
