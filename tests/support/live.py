"""A real site, started as its users start it."""

import os
import re
import signal
import socket
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

import httpx
import psutil
import psycopg2

from .needs import ROOT
from .services import eventually, free_port


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def kill(*processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()
    eventually(lambda: not any(map(is_alive, processes)))


class Site:
    command = (sys.executable, "manage.py")
    cwd = ROOT

    def __init__(self, folder, **env):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.data = self.folder / "data"
        self.log_path = self.folder / "serve.log"
        inherited = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        self.env = {
            **inherited,
            "ANNOBOARD_DATA_DIR": str(self.data),
            "AWS_EC2_METADATA_DISABLED": "true",
            "PYTHONUNBUFFERED": "1",
            **env,
        }

    def manage(self, *arguments, check=True):
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(command, cwd=self.cwd, env=self.env, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return done

    @property
    def log(self):
        return self.log_path.read_text()

    @property
    def curator_password(self):
        return re.search(r"password: (\S+)", self.log)[1]

    def start(self, *options):
        with self.log_path.open("a") as log:
            earlier = self.log.count("is running at")
            command = [*self.command, "serve", "--port", str(self.port), *options]
            self.process = subprocess.Popen(
                command, cwd=self.cwd, env=self.env, stdout=log, stderr=log, start_new_session=True
            )
        eventually(lambda: self.log.count("is running at") > earlier or self.process.poll() is not None, 120)
        assert self.process.poll() is None, self.log
        return self

    def stop(self, how=signal.SIGINT):
        """As Ctrl-C does, signal the whole process group."""
        if self.process.poll() is None:
            processes = self.processes()
            os.killpg(self.process.pid, how)
            self.process.wait(60)
            eventually(lambda: not any(map(is_alive, processes)))

    def processes(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def scorers(self):
        """The worker's children that have reported for work."""
        pids = {name.partition("@")[0] for [name] in self.sql("SELECT name FROM leaderboard_heartbeat")}
        return [process for process in self.processes() if str(process.pid) in pids and is_alive(process)]

    def web_processes(self):
        """Gunicorn's master, then its children."""
        for part in psutil.Process(self.process.pid).children():
            with suppress(psutil.Error):
                if any(each.laddr.port == self.port for each in part.net_connections("tcp")):
                    return [part, *part.children()]
        return []

    def sql(self, statement):
        url = self.env.get("DATABASE_URL")
        database = psycopg2.connect(url) if url else sqlite3.connect(self.data / "annoboard.sqlite3", 30)
        with closing(database), database:
            (cursor := database.cursor()).execute(statement)
            return cursor.fetchall() if cursor.description else None

    @contextmanager
    def closing_late(self, count):
        """Clients that ask for the connection to be closed, and then leave their own end open."""
        with ExitStack() as stack:
            address = ("127.0.0.1", self.port)
            clients = [
                stack.enter_context(socket.create_connection(address, timeout=60)) for _ in range(count)
            ]
            for client in clients:
                client.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n")
            yield clients

    def health(self):
        return self.get("/healthz").json()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def api(self, email="researcher@example.org", *options):
        return Api(self.url, self.manage("create_token", email, *options).stdout.strip())

    def get(self, path):
        return httpx.get(self.url + path, timeout=60, trust_env=False)


class Api(httpx.Client):
    def __init__(self, url, token):
        self.token = token
        headers = {"Authorization": f"Bearer {token}"}
        super().__init__(base_url=f"{url}/api/v1", headers=headers, timeout=120, trust_env=False)

    def upload(self, board, content, method="My method", **fields):
        return self.post(
            "/submissions", data={"board": board, "method": method, **fields}, files={"file": content}
        )

    def result(self, submission_id, seconds=90):
        def final():
            answer = self.get(f"/submissions/{submission_id}", params={"wait": 10}).raise_for_status().json()
            return answer["status"] not in ("queued", "scoring") and answer

        return eventually(final, seconds)

    def score(self, *arguments, **fields):
        return self.result(self.upload(*arguments, **fields).raise_for_status().json()["id"])


class Visitor(httpx.Client):
    """A browser without scripts."""

    def __init__(self, site):
        super().__init__(base_url=site.url, timeout=60, trust_env=False, follow_redirects=True)
        self.get("/accounts/login/")

    def submit(self, address, **fields):
        return self.post(address, data=fields, headers={"X-CSRFToken": self.cookies["csrftoken"]})
