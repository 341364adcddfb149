"""Private PostgreSQL and Redis servers on loopback, which a test may stop and start."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid

import psycopg2
import redis

from .needs import program


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def eventually(probe, seconds=60, ignoring=()):
    """The probe's first true result."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if result := probe():
                return result
        except ignoring:
            if time.monotonic() > deadline:
                raise
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.05)


class Service:
    stop_signal = signal.SIGKILL

    def __init__(self):
        self.port = free_port()
        self.folder = tempfile.mkdtemp(prefix="annoboard-service-")

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)


class Redis(Service):
    """Keeps nothing on disk, so a restart empties it."""

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        eventually(redis.Redis.from_url(self.url).ping, ignoring=redis.ConnectionError)


class PostgreSQL(Service):
    stop_signal = signal.SIGINT

    def __init__(self):
        super().__init__()
        # PostgreSQL refuses to run as root.
        user = "postgres" if os.geteuid() == 0 else None
        self.options = {
            "user": user,
            "cwd": self.folder,
            "stdout": subprocess.DEVNULL,
            "stderr": subprocess.STDOUT,
        }
        initdb = [
            program("initdb"),
            "-D",
            self.folder,
            "-U",
            "postgres",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-sync",
        ]
        if user:
            shutil.chown(self.folder, user)
        subprocess.run([*initdb, "--locale", "C.UTF-8"], check=True, **self.options)

    def url(self, database="postgres"):
        return f"postgres://postgres@127.0.0.1:{self.port}/{database}"

    def start(self):
        command = [program("postgres"), "-D", self.folder, "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        self.process = subprocess.Popen(command, **self.options)
        eventually(lambda: psycopg2.connect(self.url()), ignoring=psycopg2.OperationalError).close()

    def new_database(self):
        name = f"site_{uuid.uuid4().hex}"
        connection = psycopg2.connect(self.url())
        connection.autocommit = True
        connection.cursor().execute(f"CREATE DATABASE {name}")
        connection.close()
        return self.url(name)
