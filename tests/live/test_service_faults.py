"""Redis and PostgreSQL stop, hang and come back, and nobody restarts the site."""

import signal

import pytest

from tests.support.faults import Upload
from tests.support.faulty import FAULTY
from tests.support.live import Site
from tests.support.services import PostgreSQL, Redis, eventually


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with PostgreSQL() as database, Redis() as broker:
        env = {"DATABASE_URL": database.url(), "REDIS_URL": broker.url, "ANNOBOARD_LEASE_SECONDS": "8"}
        with Site(tmp_path_factory.mktemp("site"), **env, **FAULTY) as site:
            site.database, site.broker = database, broker
            yield site


@pytest.fixture(scope="module")
def api(site):
    return site.api()


@pytest.fixture(autouse=True)
def _recovers(site):
    yield
    eventually(lambda: site.get("/healthz?strict").status_code == 200)


def test_with_redis_down_tables_are_read_and_uploads_accepted(site, api):
    with site.broker.down():
        upload = Upload(site, api)
        assert "Co-occurrence" in site.get("/boards/corel5k/").text
        health = site.get("/healthz")
        assert (health.status_code, health.json()["status"], health.json()["broker"]) == (
            200,
            "degraded",
            False,
        )
        assert site.get("/healthz?strict").status_code == 503
    upload.assert_scored_once()


def test_redis_restarts_empty_while_jobs_wait(site, api):
    held = [Upload(site, api, "hold"), Upload(site, api, "hold")]
    for upload in held:
        upload.holder()
    waiting = [Upload(site, api) for _ in range(5)]
    assert site.health()["queue"]["depth"] == 7
    with site.broker.down():
        pass
    for upload in held:
        upload.let_go()
    for upload in held + waiting:
        upload.assert_scored_once()


def test_redis_hangs(site, api):
    site.broker.process.send_signal(signal.SIGSTOP)
    try:
        upload = Upload(site, api)
        assert site.health()["broker"] is False
    finally:
        site.broker.process.send_signal(signal.SIGCONT)
    upload.assert_scored_once()


def test_postgresql_restarts_during_scoring(site, api):
    upload = Upload(site, api, "hold")
    upload.holder()
    with site.database.down():
        pass
    upload.let_go()
    assert all(site.get("/").status_code == 200 for _ in range(20))
    upload.assert_scored_once()


def test_postgresql_is_down_when_the_score_is_ready(site, api):
    upload = Upload(site, api, "hold")
    upload.holder()
    with site.database.down():
        upload.let_go()
        eventually(lambda: f"submission={upload.id} try 1 broke" in site.log)
        page, answer, health = site.get("/boards/corel5k/"), api.upload("sandbox", b"1"), site.get("/healthz")
        assert (page.status_code, answer.status_code, health.status_code) == (503, 503, 503)
        assert "cannot reach its database" in page.text
        assert answer.json()["error"]["code"] == "unavailable"
        assert (health.json()["database"], health.json()["broker"]) == (False, True)
    upload.assert_scored_once()
