"""Uploads to a live site's sandbox whose right result is known, and faults to put in their way."""

import io
import itertools
import socket
import uuid

import httpx
import numpy as np
import psutil

import scoring
from leaderboard.services.literature.sandbox import sandbox_benchmark
from scoring.synthetic import make_scores

from .services import eventually

_seeds = itertools.count(1000)


class Upload:
    """`method` may name a fault of `faulty.apps`."""

    def __init__(self, site, api, method="Sound"):
        self.site, self.api = site, api
        self.scores = make_scores(sandbox_benchmark(), seed=next(_seeds))
        np.save(file := io.BytesIO(), self.scores)
        answer = api.upload("sandbox", file.getvalue(), method)
        assert answer.status_code == 202, answer.text
        self.id = answer.json()["id"]

    @property
    def status(self):
        return self.api.get(f"/submissions/{self.id}").json()["status"]

    def _notes(self):
        return list(self.site.data.glob(f"held-{self.id}-*"))

    def holder(self):
        """The process that is in the middle of scoring it. Any later try goes through."""
        [note] = eventually(self._notes)
        (self.site.data / f"free-{self.id}").touch()
        return psutil.Process(int(note.name.rpartition("-")[2]))

    def let_go(self):
        for note in self._notes():
            note.unlink()

    def result(self):
        return eventually(lambda: self.api.result(self.id), ignoring=httpx.HTTPError)

    def count(self, table):
        ids = f"('{self.id}', '{uuid.UUID(self.id).hex}')"
        return self.site.sql(f"SELECT count(*) FROM leaderboard_{table} WHERE submission_id IN {ids}")[0][0]

    def assert_scored_once(self):
        assert self.result()["metrics"] == scoring.score(sandbox_benchmark(), self.scores).metrics
        assert (self.count("evaluation"), self.count("job")) == (1, 0)


def begin_upload(site, api, content, held_back):
    """A connection that has sent all but the end of an upload, and that end."""
    parts = {"board": (None, "sandbox"), "file": ("scores.npy", content), "method": (None, "m" * 100)}
    request = api.build_request("POST", "/submissions", files=parts)
    head = "".join(f"{name}: {value}\r\n" for name, value in request.headers.items())
    message = f"POST {request.url.path} HTTP/1.1\r\n{head}\r\n".encode() + request.read()
    connection = socket.create_connection(("127.0.0.1", site.port), timeout=60)
    connection.sendall(message[:-held_back])
    return connection, message[-held_back:]
