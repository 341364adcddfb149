"""`annoscore submit` against a scripted server on loopback, for the answers that a real site seldom gives."""

import json
from email import message_from_bytes
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from scoring.cli import main, submit

QUEUED = {"id": "7", "status": "queued", "url": "https://board.example/submissions/7/"}
SCORED = QUEUED | {
    "status": "scored",
    "board": "corel5k",
    "protocol": "annotation",
    "edition": "inria",
    "method": "TagProp σML",
    "metrics": {"precision": 0.33, "recall": 0.42, "f1": 0.3696, "nzr": 160, "map": None, "map_nzr": None},
    "notices": ["Read as word lists."],
    "error": None,
}
CONTENT = bytes(range(256)) * 1000


class ScriptedSite(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((f"{self.command} {self.path}", self.headers, body))
        status, document = self.server.answers.pop(0)
        if status:  # otherwise the connection just closes
            self.send_response(status)
            self.send_header("Location", "https://board.example/")
            self.end_headers()
            self.wfile.write(document if isinstance(document, bytes) else json.dumps(document).encode())

    do_GET = do_POST = answer

    def log_message(self, *_):
        pass


@pytest.fixture
def site(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), ScriptedSite) as server:
        server.requests = []
        monkeypatch.setenv("ANNOBOARD_URL", f"http://127.0.0.1:{server.server_port}/")
        monkeypatch.setenv("ANNOBOARD_TOKEN", "secret-token\n")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(submit, "PAUSE_SECONDS", 0)
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def send(site, tmp_path, capsys):
    (tmp_path / "scores.npy").write_bytes(CONTENT)

    def run(*answers, options=(), file="scores.npy"):
        site.answers = list(answers)
        status = main(["submit", "corel5k", str(tmp_path / file), "--method", "TagProp σML", *options])
        out, err = capsys.readouterr()
        assert site.answers == []
        assert "secret" not in out + err
        return status, out, err

    return run


def test_it_uploads_waits_and_prints_the_result(site, send):
    status, out, _ = send((202, QUEUED), (200, QUEUED), (200, SCORED), options=["--edition", "inria"])
    assert status == 0
    assert all(part in out for part in ("0.370", "160", "Read as word lists.", QUEUED["url"]))
    polls = ["GET /api/v1/submissions/7?wait=20"] * 2
    assert [line for line, _, _ in site.requests] == ["POST /api/v1/submissions", *polls]
    assert {headers["Authorization"] for _, headers, _ in site.requests} == {"Bearer secret-token"}
    _, headers, body = site.requests[0]
    parts = message_from_bytes(
        f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + body
    ).get_payload()
    form = {it.get_param("name", header="Content-Disposition"): it.get_payload(decode=True) for it in parts}
    assert form == {
        "board": b"corel5k",
        "method": "TagProp σML".encode(),
        "edition": b"inria",
        "file": CONTENT,
    }


def test_waiting_outlasts_a_restart_of_the_site(send):
    status, out, _ = send((202, QUEUED), (None, b""), (502, b"<html>"), (200, SCORED), options=["--json"])
    assert (status, json.loads(out)) == (0, SCORED)


def test_after_a_long_outage_it_says_where_the_result_will_be(send, monkeypatch):
    monkeypatch.setattr(submit, "OUTAGE_SECONDS", -1)
    status, _, err = send((202, QUEUED), (None, b""))
    assert (status, err.splitlines()[-1]) == (1, f"The upload is kept: see {QUEUED['url']}")


@pytest.mark.parametrize(("state", "expected"), [("rejected", 2), ("failed", 1)])
def test_the_exit_status_says_whose_fault_it_was(send, state, expected):
    status, out, err = send((202, QUEUED), (200, QUEUED | {"status": state, "error": "The cause."}))
    assert (status, out, err.splitlines()[-1]) == (expected, "", "The cause.")


@pytest.mark.parametrize(
    ("answer", "expected", "message"),
    [
        ((429, {"error": {"code": "quota", "message": "Try at noon.", "fields": {}}}), 1, "Try at noon."),
        (
            (422, {"error": {"message": "Invalid.", "fields": {"method": ["Too long."]}}}),
            2,
            "method: Too long.",
        ),
        ((413, b"<html>"), 2, "413"),
        ((301, b""), 1, "pointing to https://board.example/"),
        ((200, ["another", "site"]), 1, "Check --url"),
        ((None, b""), 1, "No answer from 127.0.0.1"),
    ],
)
def test_a_refused_upload_is_explained_and_not_repeated(send, answer, expected, message):
    status, _, err = send(answer)
    assert status == expected
    assert message in err


def test_local_mistakes_are_caught_before_anything_is_sent(site, send):
    assert "absent.csv cannot be read" in send(file="absent.csv")[2]
    assert "not an API token" in send(options=["--token", "secret\ntoken"])[2]
    assert "must start with" in send(options=["--url", f"127.0.0.1:{site.server_port}"])[2]
    assert site.requests == []


def test_a_field_s_error_is_not_printed_twice(send):
    refusal = {"message": "Board: There is none.", "fields": {"board": ["There is none."]}}
    assert send((422, {"error": refusal})) == (2, "", "Board: There is none.\n")


def test_a_terminal_shows_the_upload_s_progress(send, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    assert "Uploading:   0%" in send((202, QUEUED), (200, SCORED))[2]


def test_a_threshold_of_zero_is_sent(site, send):
    assert send((202, SCORED), (200, SCORED), options=["--threshold", "0"])[0] == 0
    assert b'name="threshold"\r\n\r\n0.0\r\n' in site.requests[0][2]


def test_it_says_which_part_of_hidden_truth_the_figures_are_from(send):
    assert "from the feedback part" in send((202, QUEUED), (200, SCORED | {"part": "feedback"}))[1]
    status, out, _ = send((202, QUEUED), (200, SCORED | {"metrics": None, "part": None}))
    assert (status, "gets its figures once it is listed" in out) == (0, True)
