"""Gunicorn's settings: `gunicorn -c python:leaderboard.gunicorn`."""

import os
import resource
import socket
from contextlib import suppress
from typing import Any

from gunicorn.util import close_graceful
from gunicorn.workers.gthread import ThreadWorker


class Worker(ThreadWorker):
    """Waits for a client to close its connection in that request's thread.

    Gunicorn waits, for up to two seconds each, in the one thread that also accepts everybody else.
    """

    def handle(self, conn: Any) -> Any:
        if not (stays_open := super().handle(conn)):
            with suppress(OSError):
                close_graceful(conn.sock.dup())
                # Gunicorn's own wait now ends at once.
                conn.sock.shutdown(socket.SHUT_RD)
        return stays_open


wsgi_app = "leaderboard.wsgi"
worker_class = "leaderboard.gunicorn.Worker"
workers = int(os.environ.get("WEB_CONCURRENCY") or 2)
# Every request has a thread, made when needed, so uploads and waits for a score never keep a reader out.
threads = 1000
worker_connections = 2000
preload_app = True
graceful_timeout = 30
control_socket_disable = True
loglevel = "warning"


def on_starting(server: Any) -> None:
    # An upload holds a socket, a file and perhaps SQLite's files, and the usual limit is 1,024 or less.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(10_000, hard)), hard))


def post_worker_init(worker: Any) -> None:
    from leaderboard.ops.housekeeping import clear_incoming

    # This process may replace one that died in the middle of an upload, on a machine with no worker.
    clear_incoming()


def post_request(worker: Any, request: Any) -> None:
    from leaderboard.web.request_bodies import discard_rest

    discard_rest(request.body)
