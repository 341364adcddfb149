"""A real site, started as its users start it."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import httpx

from .needs import ROOT
from .services import eventually, free_port


class Site:
    def __init__(self, folder, **env):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log_path = self.folder / "serve.log"
        inherited = {name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"}
        self.env = {
            **inherited,
            "ANNOBOARD_DATA_DIR": str(self.folder / "data"),
            "PYTHONUNBUFFERED": "1",
            **env,
        }

    def manage(self, *arguments, check=True):
        command = [sys.executable, "manage.py", *map(str, arguments)]
        done = subprocess.run(command, cwd=ROOT, env=self.env, capture_output=True, text=True)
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
            command = [sys.executable, "manage.py", "serve", "--port", str(self.port), *options]
            self.process = subprocess.Popen(
                command, cwd=ROOT, env=self.env, stdout=log, stderr=log, start_new_session=True
            )
        eventually(lambda: self.log.count("is running at") > earlier or self.process.poll() is not None, 120)
        assert self.process.poll() is None, self.log
        return self

    def stop(self, how=signal.SIGINT):
        """As Ctrl-C does, signal the whole process group."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, how)
        self.process.wait(60)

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
