"""The state of the site's parts, found quickly even when one of them hangs."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import connection
from django.db.models import Count, Min, Q
from django.utils import timezone

from leaderboard.celery import app
from leaderboard.core import transport
from leaderboard.core.pool import quick_queries
from leaderboard.models import Job
from leaderboard.services.queue import presence
from leaderboard.services.uploads import room_for_uploads

PATIENCE_SECONDS = 3
LONG_WAIT_SECONDS = 900


@dataclass(frozen=True)
class Health:
    database: bool
    broker: bool
    storage: bool
    # These are kept in the database, and unknown without it.
    scheduler: bool | None = None
    workers: int | None = None
    queue: dict[str, int] | None = None

    @property
    def status(self) -> str:
        if not self.database or not self.queue:
            return "down"
        moving = self.queue["oldest_seconds"] < LONG_WAIT_SECONDS
        return "ok" if all([self.broker, self.storage, self.scheduler, self.workers, moving]) else "degraded"


def read_database() -> dict[str, Any]:
    fresh = Q(rescore_truth=None)
    queue = Job.objects.filter(error="").aggregate(
        depth=Count("pk", filter=fresh),
        rescoring=Count("pk", filter=~fresh),
        oldest=Min("submission__created", filter=fresh),
    )
    now = timezone.now()
    queue["oldest_seconds"] = int((now - (queue.pop("oldest") or now)).total_seconds())
    return {"scheduler": presence.scheduler_is_running(), "workers": len(presence.workers()), "queue": queue}


def _database() -> dict[str, Any]:
    try:
        with quick_queries():
            return read_database()
    finally:
        connection.close()


def _broker() -> bool:
    if not settings.REDIS_URL:
        transport.send(settings.CELERY_BROKER_TRANSPORT_OPTIONS["path"], b"")
        return True
    # Through Celery, so that this connection is checked just as the workers' is.
    with app.connection_for_write(transport_options={"socket_timeout": 1}) as broker:
        return bool(broker.channel().client.ping())


def _storage() -> bool:
    return bool(default_storage.listdir("databases")[1]) and room_for_uploads() > 2**20


_threads = ThreadPoolExecutor(3)
_probes: dict[Callable[[], Any], Future[Any]] = {}


def _ask(*probes: Callable[[], Any]) -> list[Any]:
    """Each probe's answer, or None. One that still hangs is not started again."""
    for probe in probes:
        if probe not in _probes or _probes[probe].done():
            _probes[probe] = _threads.submit(probe)
    futures = [_probes[probe] for probe in probes]
    done = wait(futures, PATIENCE_SECONDS).done
    return [future.result() if future in done and not future.exception() else None for future in futures]


def check() -> Health:
    database, broker, storage = _ask(_database, _broker, _storage)
    return Health(bool(database), bool(broker), bool(storage), **(database or {}))


def check_beside_database() -> Health:
    """For a request that has already used the database."""
    broker, storage = _ask(_broker, _storage)
    return Health(True, bool(broker), bool(storage), **read_database())
