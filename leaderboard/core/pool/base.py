import threading
from contextlib import suppress
from typing import Any

import psycopg2
from django.conf import settings
from django.db.backends.postgresql import base
from psycopg2.extensions import TRANSACTION_STATUS_IDLE

_permits = threading.Semaphore(settings.DATABASE_CONNECTIONS)
_idle: list[Any] = []


def _working_idle_connection() -> Any:
    with suppress(IndexError):
        while connection := _idle.pop():
            with suppress(psycopg2.Error), connection.cursor() as cursor:
                cursor.execute("SELECT 1")
                return connection
            connection.close()
    return None


class DatabaseWrapper(base.DatabaseWrapper):
    _has_permit = False

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        if not _permits.acquire(timeout=30):
            raise psycopg2.OperationalError("every connection of this process is in use")
        try:
            connection = _working_idle_connection() or super().get_new_connection(conn_params)
        except BaseException:
            _permits.release()
            raise
        self._has_permit = True
        return connection

    def _close(self) -> None:
        if not self._has_permit:
            return
        self._has_permit = False
        # Inside a transaction Django keeps its reference, so the connection cannot go to another thread.
        reusable = not self.in_atomic_block and not self.connection.closed and self.connection.autocommit
        if reusable and self.connection.info.transaction_status == TRANSACTION_STATUS_IDLE:
            _idle.append(self.connection)
        else:
            self.connection.close()
        _permits.release()
