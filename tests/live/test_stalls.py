"""Clients and requests that once kept every other visitor waiting."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import psycopg2

from tests.support.live import Site
from tests.support.services import eventually

SITE_ENV = {"WEB_CONCURRENCY": "1", "ANNOBOARD_WORKERS": "1"}
BOARDS = ["corel5k", "iaprtc12", "espgame", "psu"]


def test_clients_that_close_late_keep_nobody_waiting(site):
    """One after the other, their two seconds each would outlast the web process's time limit."""
    processes = site.web_processes()
    with site.closing_late(100) as clients:
        for client in clients:
            while client.recv(2**16):
                pass
        assert site.get("/").status_code == 200
    assert site.web_processes() == processes


def blocked_requests(site):
    """How many of the web process's connections wait for a lock. The worker's may wait too."""
    ports = {each.laddr.port for process in site.web_processes() for each in process.net_connections("tcp")}
    waiting = site.sql("SELECT client_port FROM pg_stat_activity WHERE wait_event_type = 'Lock'")
    return sum(port in ports for [port] in waiting)


def test_health_and_cached_pages_are_answered_while_slow_requests_hold_the_connections(tmp_path, postgresql):
    url = postgresql.new_database()
    with Site(tmp_path, DATABASE_URL=url, ANNOBOARD_DATABASE_CONNECTIONS="4", **SITE_ENV) as site:
        home = site.get("/").text
        with ThreadPoolExecutor(12) as pool, closing(psycopg2.connect(url)) as blocker:
            blocker.cursor().execute("LOCK leaderboard_entry")
            slow = [pool.submit(site.get, f"/boards/{slug}/?q=a") for slug in BOARDS * 3]
            eventually(lambda: blocked_requests(site) == 3)
            assert (site.get("/healthz").status_code, site.get("/").text) == (200, home)
            assert not any(request.done() for request in slow)
        assert {request.result().status_code for request in slow} == {200}


def test_a_burst_on_one_board_takes_one_connection_and_keeps_no_upload_out(tmp_path, postgresql):
    url = postgresql.new_database()
    with Site(tmp_path, DATABASE_URL=url, ANNOBOARD_DATABASE_CONNECTIONS="4", **SITE_ENV) as site:
        api, example = site.api(), site.get("/boards/sandbox/files/default/example.csv").content
        with ThreadPoolExecutor(12) as pool, closing(psycopg2.connect(url)) as blocker:
            blocker.cursor().execute("LOCK leaderboard_reference")
            addresses = [f"/boards/corel5k.csv?q={n}" for n in "abcdef"] + ["/api/v1/boards/corel5k"] * 6
            slow = [pool.submit(site.get, address) for address in addresses]
            eventually(lambda: blocked_requests(site) == 2)
            assert api.score("sandbox", example)["status"] == "scored"
            assert blocked_requests(site) == 2
        assert {request.result().status_code for request in slow} == {200}
