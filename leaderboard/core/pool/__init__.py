"""The PostgreSQL backend, in which a web process's many threads share a few connections.

Django's own pool needs psycopg 3. Outside a web process, and with SQLite, each thread keeps its connection.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.core.signals import request_finished
from django.db import connection

sharing = threading.Event()
may_use_spare = ContextVar("may_use_spare", default=False)


def share_connections() -> None:
    """From now on, a thread of this process borrows a connection for no longer than a request."""
    sharing.set()
    request_finished.connect(give_back_connection)


def give_back_connection(**_: object) -> None:
    """Call this before waiting for something slow. The next query borrows a connection again."""
    if getattr(connection, "permit", None) and not connection.in_atomic_block:
        connection.close()


@contextmanager
def quick_queries() -> Iterator[None]:
    """One connection is kept spare for these, so they are answered while slow requests hold the others."""
    token = may_use_spare.set(True)
    try:
        yield
    finally:
        may_use_spare.reset(token)
        give_back_connection()
