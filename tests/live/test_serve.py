import signal
import socket

import httpx
import psutil
import pytest

from tests.support.faults import Upload
from tests.support.faulty import FAULTY
from tests.support.live import Site, is_alive, kill
from tests.support.services import eventually, free_port


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM], ids=["Ctrl-C", "SIGTERM"])
def test_it_stops_quietly_in_the_middle_of_a_job_and_leaves_no_process(tmp_path, how):
    with Site(tmp_path, **FAULTY) as site:
        Upload(site, site.api(), "hold").holder()
        processes = site.processes()
        site.process.send_signal(how)
        assert site.process.wait(60) == 0
    eventually(lambda: not any(map(is_alive, processes)))
    assert [line.split()[0] for line in site.log.splitlines() if "submission=" not in line] == [
        "Curator",
        "AnnoBoard",
    ]
    assert site.sql("SELECT tries, worker FROM leaderboard_job") == [(0, "")]


def test_nothing_survives_its_being_killed(tmp_path):
    with Site(tmp_path) as site:
        eventually(site.scorers)
        processes = site.processes()
        site.process.kill()
        eventually(lambda: not any(map(is_alive, processes)))
        site.start()
        assert site.log.count("password:") == 1


def test_a_failed_start_does_not_use_up_the_curators_password(tmp_path):
    site = Site(tmp_path)
    with socket.create_server(("127.0.0.1", site.port)):
        refused = site.manage("serve", "--port", site.port, check=False)
    assert "Address already in use. Choose another with --port" in refused.stderr
    broken = Site(tmp_path, GUNICORN_CMD_ARGS="--no-such-option").manage("serve", "--port", 0, check=False)
    assert "The web server could not start" in broken.stderr
    with site:
        assert site.curator_password


def test_a_public_site_puts_no_password_in_its_log(tmp_path):
    with Site(tmp_path, ANNOBOARD_URL="https://board.example.org", EMAIL_URL="none") as site:
        assert ("create_curator" in site.log, "password" in site.log) == (True, False)


def test_a_second_one_in_the_same_folder_is_refused(embedded_site):
    second = embedded_site.manage("serve", "--port", free_port(), check=False)
    assert (second.returncode, second.stdout) == (1, "")
    assert "A site is already running in" in second.stderr


def test_every_part_comes_back_after_it_is_killed(embedded_site):
    site = embedded_site
    eventually(site.scorers)
    old = site.processes()
    kill(*psutil.Process(site.process.pid).children())
    eventually(lambda: not any(map(is_alive, old)))
    eventually(lambda: site.health()["status"] == "ok", ignoring=httpx.HTTPError)
    Upload(site, site.api()).assert_scored_once()
    assert len(psutil.Process(site.process.pid).children()) == 3
