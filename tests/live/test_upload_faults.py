"""Clients that are slow, vanish or are refused, and a disk that fills."""

import http.client
import json
import os
import socket
import subprocess
from contextlib import ExitStack, closing, suppress

import psutil
import pytest
from playwright.sync_api import expect

from tests.support import browsing
from tests.support.faults import Upload, begin_upload
from tests.support.faulty import FAULTY
from tests.support.live import Site
from tests.support.services import eventually

SITE_ENV = FAULTY
MEGABYTE = 2**20


@pytest.fixture(scope="module")
def api(site):
    return site.api("uploads@example.org", "--curator")


def traces(site):
    files = [path for folder in ("incoming", "private/uploads") for path in (site.data / folder).glob("*")]
    return sorted(files), site.sql("SELECT count(*) FROM leaderboard_submission")


def answer_to(connection):
    (answer := http.client.HTTPResponse(connection)).begin()
    return answer.status, json.load(answer)


@pytest.mark.parametrize("held_back", [MEGABYTE, 80, 1], ids=["in the file", "in a field", "the last byte"])
def test_an_upload_that_is_cut_off_leaves_nothing(site, api, held_back):
    before = traces(site)
    connection, _ = begin_upload(site, api, os.urandom(3 * MEGABYTE), held_back)
    with connection:
        connection.shutdown(socket.SHUT_WR)
        status, answer = answer_to(connection)
    assert (status, answer["error"]["code"]) == (400, "cut_off")
    eventually(lambda: traces(site) == before)


def test_a_form_that_is_cut_off_is_not_taken_for_a_shorter_one(site, api):
    upload = Upload(site, api)
    upload.result()
    head = (
        f"POST /api/v1/submissions/{upload.id}/publish HTTP/1.1\r\nHost: localhost\r\nContent-Length: 30\r\n"
    )
    head += f"Content-Type: application/x-www-form-urlencoded\r\nAuthorization: Bearer {api.token}\r\n"
    with socket.create_connection(("127.0.0.1", site.port), timeout=60) as connection:
        connection.sendall(f"{head}\r\nauthors=Someone".encode())
        connection.shutdown(socket.SHUT_WR)
        assert answer_to(connection)[0] == 400
    assert api.get(f"/submissions/{upload.id}").json()["entry"] is None


@pytest.mark.parametrize(("token", "status"), [("wrong", 401), (None, 413)])
def test_an_early_refusal_reaches_a_client_that_sends_everything_first(site, api, token, status):
    size = (15 if token else 100) * MEGABYTE
    with closing(http.client.HTTPConnection("127.0.0.1", site.port, timeout=60)) as client:
        client.request(
            "POST", "/api/v1/submissions", bytes(size), {"Authorization": f"Bearer {token or api.token}"}
        )
        answer = client.getresponse()
        assert (answer.status, set(json.load(answer))) == (status, {"error"})


def test_a_chunked_upload_is_told_why_it_cannot_be_read(api):
    assert api.post("/submissions", content=iter([b"1"])).json()["error"]["code"] == "length_required"


def test_slow_uploads_and_long_waits_leave_room_for_readers(site, api):
    """Together they outnumber PostgreSQL's hundred connections three times."""
    held = Upload(site, api, "hold")
    held.holder()
    wait = f"GET /api/v1/submissions/{held.id}?wait=25 HTTP/1.1\r\nHost: localhost\r\n"
    with ExitStack() as stack:
        slow = [begin_upload(site, api, b"the same file", 200) for _ in range(150)]
        for connection, _ in slow:
            stack.enter_context(connection)
        for _ in range(150):
            waiting = stack.enter_context(socket.create_connection(("127.0.0.1", site.port), timeout=60))
            waiting.sendall(f"{wait}Authorization: Bearer {api.token}\r\n\r\n".encode())
        assert all(site.get("/boards/corel5k/").status_code == 200 for _ in range(10))
        Upload(site, api).assert_scored_once()
        held.let_go()
        assert answer_to(waiting)[0] == 200
        connection, rest = slow[0]
        connection.sendall(rest)
        assert answer_to(connection)[0] == 202
    assert "too many clients" not in site.log


def test_a_small_file_passes_large_ones(site, api):
    held = [Upload(site, api, "hold"), Upload(site, api, "hold")]
    for upload in held:
        upload.holder()
    large = api.upload("sandbox", os.urandom(16_000_000)).json()["id"]
    small = Upload(site, api, "hold")
    held[0].let_go()
    small.holder()
    assert api.get(f"/submissions/{large}").json()["status"] == "queued"
    for upload in (small, held[1]):
        upload.let_go()
    assert api.result(large)["status"] == "rejected"


def test_a_page_that_waits_gets_the_score_and_then_the_finer_figures(site, page, tmp_path):
    (path := tmp_path / "example.csv").write_text(site.get("/boards/sandbox/files/default/example.csv").text)
    browsing.sign_up(page, site, "patient@example.org")
    browsing.upload(page, site, "sandbox", path, "hold")
    expect(page.locator("h1")).to_have_text("hold scoring")
    for note in eventually(lambda: list(site.data.glob("held-*"))):
        note.unlink()
    expect(page.locator("h1")).to_have_text("hold scored")
    expect(page.get_by_role("heading", name="Each of the 40 words")).to_be_visible()


def assert_refused_for_space(site, api, size):
    before = traces(site)
    answer = api.upload("sandbox", os.urandom(size))
    assert (answer.status_code, answer.json()["error"]["code"]) == (507, "disk_full")
    assert traces(site) == before
    assert "Co-occurrence" in site.get("/boards/corel5k/").text


def test_a_write_that_fails_for_space_costs_nothing(site, api):
    web = site.web_processes()[1:]
    for process in web:
        process.rlimit(psutil.RLIMIT_FSIZE, (8 * MEGABYTE, psutil.RLIM_INFINITY))
    assert_refused_for_space(site, api, 12 * MEGABYTE)
    Upload(site, api).assert_scored_once()


@pytest.fixture
def small_disk(tmp_path):
    (folder := tmp_path / "data").mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", folder], capture_output=True
    ).returncode:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("mounting a small disk needs root")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_full_disk_refuses_uploads_and_loses_none(tmp_path, small_disk):
    with Site(tmp_path, ANNOBOARD_PUBLIC_QUOTA="2", **FAULTY) as site:
        api = site.api()
        assert_refused_for_space(site, api, 15 * MEGABYTE)
        accepted = Upload(site, api, "hold")
        accepted.holder()
        with suppress(OSError), (small_disk / "ballast").open("wb", buffering=0) as ballast:
            while True:
                ballast.write(bytes(4096))
        assert_refused_for_space(site, api, 1000)
        assert site.health()["storage"] is False
        accepted.let_go()
        (small_disk / "ballast").unlink()
        accepted.assert_scored_once()
        Upload(site, api).assert_scored_once()
