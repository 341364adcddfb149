"""Gunicorn's settings: `gunicorn -c python:leaderboard.gunicorn`."""

import os
import resource
from typing import Any

wsgi_app = "leaderboard.wsgi"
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
