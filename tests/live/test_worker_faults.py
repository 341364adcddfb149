"""Whatever befalls a worker, an accepted upload ends in one final state, with at most one evaluation."""

import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import pytest

from tests.support.faults import Upload
from tests.support.faulty import FAULTY
from tests.support.live import Site, kill
from tests.support.services import eventually

# A lease that outlasts the tests: none of them passes merely by waiting for it to end.
SITE_ENV = {**FAULTY, "ANNOBOARD_LEASE_SECONDS": "3600", "ANNOBOARD_JOB_MEGABYTES": "700"}


@pytest.fixture(scope="module")
def api(site):
    return site.api("faults@example.org", "--curator")


@contextmanager
def own_site(tmp_path, **env):
    with Site(tmp_path, **FAULTY, **env) as site:
        yield site, site.api()


def assert_failed_plainly(upload):
    result = upload.result()
    assert (result["status"], result["metrics"]) == ("failed", None)
    assert result["error"].startswith("Scoring broke off every time")
    assert (upload.count("evaluation"), upload.count("job")) == (0, 0)
    assert f"submission={upload.id} failed on try 4" in upload.site.log


def test_a_scoring_process_is_killed(site, api):
    upload = Upload(site, api, "hold")
    kill(upload.holder())
    upload.assert_scored_once()
    assert f"submission={upload.id} lost its worker" in site.log


def test_the_whole_worker_is_killed(site, api):
    upload = Upload(site, api, "hold")
    kill(upload.holder().parent())
    upload.assert_scored_once()


def test_idle_scoring_processes_are_killed(site, api):
    eventually(lambda: len(site.scorers()) == 2)
    kill(*site.scorers())
    Upload(site, api).assert_scored_once()


def test_everything_is_killed_and_restarted(site, api):
    uploads = [Upload(site, api, "hold"), Upload(site, api, "hold")]
    for upload in uploads:
        upload.holder()
    uploads.append(Upload(site, api))
    assert [upload.status for upload in uploads] == ["scoring", "scoring", "queued"]
    site.stop(signal.SIGKILL)
    site.start()
    for upload in uploads:
        upload.assert_scored_once()


def test_a_task_is_delivered_many_times(site, api):
    upload = Upload(site, api, "hold")
    upload.holder()
    repeat = (
        "from leaderboard.celery import app\n"
        "for _ in range(10): app.send_task('leaderboard.ops.tasks.work', task_id='the same')"
    )
    subprocess.run([sys.executable, "-c", repeat], cwd=site.cwd, env=site.env, check=True)
    Upload(site, api).assert_scored_once()
    upload.let_go()
    upload.assert_scored_once()
    assert f"submission={upload.id} scored on try 1" in site.log
    assert "unregistered task" not in site.log


def test_files_that_break_the_reader_end_and_hold_up_no_other(site, api):
    harmful = [Upload(site, api, fault) for fault in ("crash", "throw")]
    Upload(site, api).assert_scored_once()
    for upload in harmful:
        assert_failed_plainly(upload)
    assert "a secret label" not in site.log
    Upload(site, api).assert_scored_once()


def test_a_file_that_takes_too_much_memory_ends_at_the_first_kill(site, api):
    upload = Upload(site, api, "swell")
    result = upload.result()
    assert (result["status"], upload.count("job")) == ("failed", 0)
    assert result["error"].startswith("The file needs more than the 700 MB")
    assert site.log.count("is past 700 MB") == 1
    Upload(site, api).assert_scored_once()


def test_a_file_that_takes_too_long_ends(tmp_path):
    with own_site(tmp_path, ANNOBOARD_JOB_SECONDS="1") as (site, api):
        assert_failed_plainly(Upload(site, api, "hang"))


def test_a_frozen_worker_loses_its_job_and_adds_nothing_when_it_thaws(tmp_path):
    with own_site(tmp_path, ANNOBOARD_LEASE_SECONDS="8") as (site, api):
        upload = Upload(site, api, "hold")
        frozen = upload.holder()
        # Frozen inside a write to SQLite, it would hold up everybody.
        with closing(sqlite3.connect(site.data / "annoboard.sqlite3", 30)) as database:
            database.execute("BEGIN IMMEDIATE")
            frozen.suspend()
        upload.assert_scored_once()
        frozen.resume()
        upload.let_go()
        # With two files held at once, the thawed process must have finished the old one.
        later = [Upload(site, api, "hold"), Upload(site, api, "hold")]
        assert frozen in [each.holder() for each in later]
        upload.assert_scored_once()
