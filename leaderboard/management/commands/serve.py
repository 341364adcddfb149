import http.client
import os
import signal
import socket
import sys
import time
from argparse import ArgumentParser
from contextlib import closing, suppress
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError
from django.db import Error as DatabaseError
from django.db import connection, transaction
from gunicorn.app.wsgiapp import run as run_gunicorn

from leaderboard.celery import app
from leaderboard.management.site_command import alone_in_folder, plain_errors
from leaderboard.models import User
from leaderboard.ops.startup import prepare
from leaderboard.ops.supervisor import STOP_SIGNALS, Supervisor
from leaderboard.services.accounts import FIRST_CURATOR, make_first_curator
from leaderboard.services.queue import leases

HOST = "127.0.0.1"


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def _listen(port: int) -> socket.socket:
    try:
        # Gunicorn keeps the backlog that it is handed, and Python's usual 128 would drop a burst of clients.
        return socket.create_server((HOST, port), backlog=2048)
    except (OSError, OverflowError) as error:
        reason = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else "No such port"
        advice = "Choose another with --port, or with make's PORT."
        raise CommandError(f"Cannot listen on port {port}: {reason}. {advice}") from error


def _answers(port: int) -> bool:
    with suppress(OSError), closing(http.client.HTTPConnection(HOST, port, timeout=1)) as web:
        web.request("HEAD", "/")
        return bool(web.getresponse())
    return False


def _supervisor(listener: socket.socket, workers: int) -> Supervisor:
    def web() -> None:
        sys.argv = ["gunicorn", "-c", "python:leaderboard.gunicorn", "--bind", f"fd://{listener.detach()}"]
        run_gunicorn()

    def celery(*arguments: str) -> None:
        listener.close()
        app.start(["--quiet", *arguments])

    return Supervisor(
        {
            "web server": web,
            "worker": lambda: celery("worker", "--concurrency", str(workers)),
            "scheduler": lambda: celery("beat"),
        }
    )


class Command(BaseCommand):
    help = "Prepare everything, then run the web server and a worker on loopback until Ctrl-C."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8000, help="0 takes any free one (default: 8000)")
        parser.add_argument(
            "--workers",
            type=positive,
            default=settings.CELERY_WORKER_CONCURRENCY,
            help="scoring processes (default: %(default)s)",
        )

    @plain_errors()
    def handle(self, **options: Any) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.default_int_handler)
        with suppress(KeyboardInterrupt), alone_in_folder(), _listen(options["port"]) as listener:
            prepare()
            if connection.vendor == "sqlite":
                # No other machine can be at work on this database, so interrupted jobs need not wait.
                leases.release_all()
            self._serve(_supervisor(listener, options["workers"]), listener.getsockname()[1])

    def _serve(self, supervisor: Supervisor, port: int) -> None:
        address = f"http://{HOST}:{port}"
        if not os.environ.get("ANNOBOARD_URL"):
            settings.SITE_URL = address
        try:
            supervisor.tend()
            while not _answers(port):
                if died := supervisor.tend():
                    raise CommandError(f"The {died[0]} could not start; its reason is above.")
            self._announce(address)
            while True:
                supervisor.tend()
                time.sleep(0.2)
        finally:
            for number in STOP_SIGNALS:
                signal.signal(number, signal.SIG_IGN)
            supervisor.stop()
            with suppress(DatabaseError):
                leases.release_abandoned(blameless=True)

    def _announce(self, address: str) -> None:
        # The account is committed only once its password has been shown.
        with transaction.atomic():
            if settings.PUBLIC:
                # A service manager would keep the password in its log.
                if not User.objects.curators().exists():
                    self._say("There is no curator yet. Make one with: annoboard create_curator EMAIL")
            elif password := make_first_curator():
                self._say(f"Curator account: {FIRST_CURATOR}  password: {password}  (shown only this once)")
        connection.close()
        self._say(f"AnnoBoard is running at {address}/  (Ctrl-C stops it)")

    def _say(self, line: str) -> None:
        self.stdout.write(line)
        self.stdout.flush()
