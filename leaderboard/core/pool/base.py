import threading
from contextlib import suppress
from typing import Any

import psycopg2
from django.conf import settings
from django.db.backends.postgresql import base
from psycopg2.extensions import TRANSACTION_STATUS_IDLE

from . import may_use_spare, sharing

_permits = threading.Semaphore(max(settings.DATABASE_CONNECTIONS - 1, 1))
_spare_permit = threading.Semaphore()
_idle: list[Any] = []


def _working_idle_connection() -> Any:
    with suppress(IndexError):
        while connection := _idle.pop():
            with suppress(psycopg2.Error), connection.cursor() as cursor:
                cursor.execute("SELECT 1")
                return connection
            connection.close()
    return None


def _take_permit() -> threading.Semaphore:
    if _permits.acquire(blocking=False):
        return _permits
    permit = _spare_permit if may_use_spare.get() else _permits
    if not permit.acquire(timeout=30):
        raise psycopg2.OperationalError("every connection of this process is in use")
    return permit


class DatabaseWrapper(base.DatabaseWrapper):
    permit: threading.Semaphore | None = None

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        if not sharing.is_set():
            return super().get_new_connection(conn_params)
        permit = _take_permit()
        try:
            connection = _working_idle_connection() or super().get_new_connection(conn_params)
        except BaseException:
            permit.release()
            raise
        self.permit = permit
        return connection

    def _close(self) -> None:
        permit, self.permit = self.permit, None
        if not permit:
            super()._close()  # type: ignore[misc]
            return
        # Inside a transaction Django keeps its reference, so the connection cannot go to another thread.
        reusable = not self.in_atomic_block and not self.connection.closed and self.connection.autocommit
        if reusable and self.connection.info.transaction_status == TRANSACTION_STATUS_IDLE:
            _idle.append(self.connection)
        else:
            self.connection.close()
        permit.release()
