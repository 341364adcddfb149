import os
import signal
import socket
import subprocess
import sys
import time
from argparse import ArgumentParser
from typing import Any

import httpx
from django.core.management import CommandError
from django.db import connection

from ...accounts.curators import FIRST_CURATOR, make_first_curator
from ...models import Job
from ...worker.queue import release
from ..site_command import SiteCommand


class Command(SiteCommand):
    help = "Prepare everything, then run the web server and a worker on loopback until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000)
        parser.add_argument("--workers", type=int, default=2, help="scoring processes (default: 2)")

    def run(self, **options: Any) -> None:
        address = f"http://127.0.0.1:{options['port']}"
        try:
            listener = socket.create_server(("127.0.0.1", options["port"]))
        except OSError as error:
            raise CommandError(
                f"Cannot listen at {address}: {error.strerror}. Choose another --port."
            ) from error
        if password := make_first_curator():
            self.stdout.write(
                f"Curator account: {FIRST_CURATOR}  password: {password}  (shown only this once)"
            )
        if connection.vendor == "sqlite":
            # No other machine can be at work on this database, so interrupted jobs need not wait.
            release(Job.objects.exclude(task_id=""))
        connection.close()
        os.environ.setdefault("ANNOBOARD_URL", address)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        web = ["gunicorn", "-c", "python:leaderboard.gunicorn", "--bind", f"fd://{listener.fileno()}"]
        worker = [
            "celery",
            "-q",
            "-A",
            "leaderboard.celery",
            "worker",
            "--beat",
            "-c",
            str(options["workers"]),
        ]
        children = [
            subprocess.Popen([sys.executable, "-m", *part], pass_fds=[listener.fileno()])
            for part in (web, worker)
        ]
        try:
            httpx.get(address, timeout=60, trust_env=False)
            self.stdout.write(f"AnnoBoard is running at {address}/  (Ctrl-C stops it)")
            self.stdout.flush()
            while all(child.poll() is None for child in children):
                time.sleep(0.2)
            raise CommandError("The web server or the worker stopped; its reason is above.")
        except KeyboardInterrupt:
            pass
        finally:
            for child in children:
                child.terminate()
            for child in children:
                child.wait()
