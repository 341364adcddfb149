"""Gunicorn's settings: `gunicorn -c python:leaderboard.gunicorn`."""

import os

wsgi_app = "leaderboard.wsgi"
workers = int(os.environ.get("WEB_CONCURRENCY", 2))
# Uploads and waits for a score each hold a thread, mostly idle.
threads = 32
preload_app = True
graceful_timeout = 5
control_socket_disable = True
loglevel = "warning"
