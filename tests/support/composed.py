"""The commands and environment of docker-compose.yml, run without Docker.

Only what a container would supply is replaced: host names and ports, and the data folder.
"""

import json
import os
import re
import secrets
import shutil
import signal
import subprocess
import sys

import psycopg2

from .live import Site
from .needs import ROOT, program

HOST = "board.example.org"
PROGRAMS = {"annoboard": ["-m", "leaderboard"], "python": []}


def filled_in():
    """What an operator puts in .env."""
    random = {name: secrets.token_hex(32) for name in ("SECRET_KEY", "POSTGRES_PASSWORD", "REDIS_PASSWORD")}
    return {"ANNOBOARD_URL": f"https://{HOST}", "EMAIL_URL": "none", **random}


def compose_config(folder, values):
    shutil.copy(ROOT / "docker-compose.yml", folder)
    lines = (ROOT / ".env.example").read_text().splitlines()
    lines = [line for line in lines if line.partition("=")[0] not in values]
    (folder / ".env").write_text("\n".join([*lines, *(f"{name}={value}" for name, value in values.items())]))
    command = [program("docker-compose"), "config", "--format", "json"]
    return subprocess.run(
        command, cwd=folder, env={"PATH": os.environ["PATH"]}, capture_output=True, text=True
    )


def services_of(folder, values):
    done = compose_config(folder, values)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["services"]


def make_database(server, environment):
    """As the postgres image does."""
    user, connection = environment["POSTGRES_USER"], psycopg2.connect(server.url())
    connection.autocommit = True
    cursor = connection.cursor()
    cursor.execute(f"CREATE USER {user} PASSWORD %s", [environment["POSTGRES_PASSWORD"]])
    cursor.execute(f"CREATE DATABASE {user} OWNER {user}")
    connection.close()


class Container(Site):
    """One service, with a data folder of its own."""

    command = (sys.executable, "-m", "leaderboard")

    def __init__(self, folder, service, database, broker, **env):
        super().__init__(folder, PYTHONPATH=str(ROOT), **env)
        self.cwd, self.service = self.folder, service
        self.places = {
            "postgres:5432": f"127.0.0.1:{database.port}",
            "redis:6379": f"127.0.0.1:{broker.port}",
            "0.0.0.0:8000": f"127.0.0.1:{self.port}",
            "127.0.0.1:8000": f"127.0.0.1:{self.port}",
        }
        self.env |= {name: self._placed(value) for name, value in service["environment"].items()}
        self.env["ANNOBOARD_DATA_DIR"] = str(self.data)

    def _placed(self, text):
        return re.sub("|".join(map(re.escape, self.places)), lambda match: self.places[match[0]], text)

    def _spawn(self, command):
        name, *arguments = map(self._placed, command)
        command = [sys.executable, *PROGRAMS.get(name, ["-m", name]), *arguments]
        with self.log_path.open("a") as log:
            return subprocess.Popen(
                command, cwd=self.cwd, env=self.env, stdout=log, stderr=log, start_new_session=True
            )

    def start(self):
        self.process = self._spawn(self.service["command"])
        return self

    def stop(self, how=signal.SIGKILL):
        super().stop(how)

    def is_healthy(self):
        return self._spawn(self.service["healthcheck"]["test"][1:]).wait() == 0
