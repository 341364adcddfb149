"""Error pages, the status page, housekeeping and outages, inside the process."""

import logging
import os
import re
import socket
import time
from datetime import timedelta
from pathlib import Path

import pytest
from django.contrib.sessions.models import Session
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client
from django.utils import timezone

from leaderboard.core.storage import StorageUnavailable
from leaderboard.models import Job, Submission, User
from leaderboard.ops import housekeeping
from leaderboard.services import submissions
from leaderboard.services.queue import evaluation, jobs, leases, presence
from scoring.reading.limits import MAX_LABEL_FILE_BYTES
from tests.support.challenges import make_challenge
from tests.support.making import api_of, as_upload, browser_of, make_result, predictions, work_off

DAY = 24 * 3600


def queued(user, board):
    return submissions.submit(user, board, as_upload(predictions(board)), "Waiting", None)[0]


def raising(error):
    def broken(*_, **__):
        raise error

    return broken


def error_of(answer):
    assert set(answer.json()["error"]) == {"code", "message", "fields"}
    return answer.status_code, answer.json()["error"]["code"]


def test_the_api_keeps_its_error_shape_where_no_view_answers(user, monkeypatch):
    api = api_of(user)
    api.raise_request_exception = False
    assert error_of(wrong := api.delete("/api/v1/boards")) == (405, "method_not_allowed")
    assert "GET" in wrong["Allow"]
    assert error_of(api.post("/api/v1/submissions", b"x", "multipart/form-data")) == (400, "invalid")
    assert error_of(api.get("/api/v1/boards", headers={"Host": "other.example.org"})) == (400, "invalid")
    monkeypatch.setattr("leaderboard.web.api.auth.user_for", raising(RuntimeError("a secret")))
    assert error_of(broken := api.get("/api/v1/submissions")) == (500, "server_error")
    assert "a secret" not in broken.text


def test_pages_explain_a_crash_and_an_expired_form(monkeypatch):
    client = Client(enforce_csrf_checks=True, raise_request_exception=False)
    assert "This form has expired" in client.post("/accounts/login/").text
    monkeypatch.setattr("leaderboard.web.caching._tables_version", raising(RuntimeError()))
    crashed = client.get("/boards/corel5k/")
    assert (crashed.status_code, "went wrong on our side" in crashed.text) == (500, True)


def test_the_status_page_shows_curators_the_queue_and_the_workers(user, curator, sandbox):
    submission = queued(user, sandbox)
    Submission.objects.update(created=timezone.now() - timedelta(hours=1))
    presence.beat("7@elsewhere")
    page = browser_of(curator).get("/status/").text
    for fact in ("Scoring is held up", "1, the oldest for 3,6", str(submission.id), "7@elsewhere"):
        assert fact in page
    assert [browser_of(other).get("/status/").status_code for other in (user, None)] == [403, 302]


def test_an_upload_is_on_the_disk_before_its_row_exists(user, sandbox, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append((os.fstat(file).st_ino, Job.objects.count())))
    path = Path(default_storage.path(queued(user, sandbox).path))
    assert synced == [(path.stat().st_ino, 0), (path.parent.stat().st_ino, 0)]


def test_tries_that_meet_an_outage_count_only_after_an_hour(user, sandbox, monkeypatch):
    submission = queued(user, sandbox)
    monkeypatch.setattr(evaluation, "local_copy", raising(StorageUnavailable()))

    def status_after_many_tries():
        for _ in range(6):
            work_off()
            Job.objects.update(lease_until=None)
        return Submission.objects.get(pk=submission.pk).status

    assert status_after_many_tries() == "scoring"
    Submission.objects.update(created=timezone.now() - timedelta(minutes=61))
    assert status_after_many_tries() == "failed"


def test_a_kill_for_memory_ends_an_upload_unless_it_could_not_be_sent_again(user, sandbox):
    uploads = [queued(user, board) for board in (sandbox, make_challenge())]
    no_such_pid = 2**22 + 1
    for _ in uploads:
        jobs.claim(f"{no_such_pid}@{socket.gethostname()}")
    presence.note_out_of_memory(no_such_pid)
    evaluation.end_out_of_memory()
    assert [Submission.objects.get(pk=each.pk).status for each in uploads] == ["failed", "scoring"]
    assert presence.take_out_of_memory() == []


def test_a_job_that_was_given_back_cannot_be_finished_by_its_old_holder(user, sandbox):
    submission = queued(user, sandbox)
    first = jobs.claim("first")
    leases.release(leases.held(first), blameless=True)
    second = jobs.claim("second")
    evaluation.run(first)
    assert not submission.evaluations.exists()
    evaluation.run(second)
    assert submission.evaluations.count() == 1


def test_large_files_leave_one_process_free_for_small_ones(user, sandbox):
    for name in ("1@here", "2@here"):
        presence.beat(name)
    first, second = queued(user, sandbox), queued(user, sandbox)
    Submission.objects.update(size=jobs.LARGE_BYTES + 1)
    job = jobs.claim("1@here")
    assert (job.submission, jobs.claim("2@here")) == (first, None)
    small = queued(user, sandbox)
    assert jobs.claim("2@here").submission == small
    evaluation.run(job)
    assert jobs.claim("1@here").submission == second


def aged(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)
    return Path(path)


def stored(name, seconds):
    return aged(default_storage.path(default_storage.save(name, ContentFile(b"x"))), seconds)


def test_housekeeping_removes_only_what_nobody_needs(user, sandbox, settings):
    scored, old, recent = (make_result(user, sandbox, content) for content in (None, b"old", b"recent"))
    Submission.objects.exclude(pk=recent.pk).update(finished=timezone.now() - timedelta(days=8))
    needed = [scored, recent, queued(user, sandbox), sandbox.ready_editions[0].current]
    kept = [aged(default_storage.path(each.path), 99 * DAY) for each in needed]
    gone = [Path(default_storage.path(old.path))]
    for folder in ("uploads", "truth", "staged"):
        kept.append(stored(f"{folder}/young", DAY / 2))
        gone.append(stored(f"{folder}/old", 2 * DAY))
    for paths, seconds in [(kept, 60), (gone, DAY)]:
        (path := settings.FILE_UPLOAD_TEMP_DIR / str(seconds)).touch()
        paths.append(aged(path, seconds))
    for key, days in [("expired", -1), ("current", 1)]:
        Session.objects.create(pk=key, expire_date=timezone.now() + timedelta(days=days))
    housekeeping.tidy()
    assert [path for path in kept + gone if path.exists()] == kept
    assert Session.objects.get().pk == "current"
    assert Submission.objects.get(pk=old.pk).error


def test_a_chore_that_fails_stops_no_other(monkeypatch, caplog):
    stale = stored("staged/stale", 2 * DAY)
    monkeypatch.setattr(housekeeping.SessionStore, "clear_expired", raising(OSError("out of reach")))
    housekeeping.tidy()
    assert (stale.exists(), "out of reach" in caplog.text) == (False, True)


@pytest.fixture
def other_database():
    yield (mark := stored("databases/another", 0))
    mark.unlink()


def test_housekeeping_leaves_the_files_of_another_database(other_database):
    theirs = stored("uploads/theirs", 9 * DAY)
    housekeeping.tidy()
    assert theirs.exists()


def test_housekeeping_on_a_copy_of_the_database_leaves_the_originals_files(monkeypatch):
    theirs = stored("uploads/since-the-copy", 9 * DAY)
    monkeypatch.setitem(connection.settings_dict, "NAME", "copy")
    housekeeping.tidy()
    assert theirs.exists()


@pytest.mark.parametrize(
    "link", ["/accounts/confirm-email/Mg:s3cr3t/", "/accounts/password/reset/key/2-s3cr3t/"]
)
def test_the_key_of_an_emailed_link_stays_out_of_the_log(link, caplog):
    Client(enforce_csrf_checks=True).post(link)
    line = logging.getLogger().handlers[0].format(caplog.records[0])
    assert ("/accounts/" in line, "s3cr3t" in line) == (True, False)


def test_a_curators_token_is_not_made_for_an_unverified_account(user, settings):
    settings.EMAIL_CONFIGURED = True
    user.emailaddress_set.update(verified=False)
    with pytest.raises(CommandError, match="not verified"):
        call_command("create_token", user.email, "--curator")
    assert not User.objects.get(pk=user.pk).is_staff


def test_making_a_curator_locks_out_whoever_had_signed_up_under_the_address(user, capsys):
    api, browser = api_of(user), browser_of(user)
    user.emailaddress_set.update(verified=False)
    user.emailaddress_set.create(email="their-own@example.org")
    call_command("create_curator", user.email.upper())
    assert list(user.emailaddress_set.values_list("email", "verified")) == [(user.email, True)]
    curator = User.objects.get(pk=user.pk)
    assert curator.is_staff
    assert curator.check_password(capsys.readouterr().out.split()[-1])
    assert (api.get("/api/v1/submissions").status_code, browser.get("/status/").status_code) == (401, 302)


def test_crawlers_are_kept_to_the_plain_pages(client):
    answer = client.get("/robots.txt")
    rules = re.findall(r"^Disallow: (\S+)", answer.text, re.MULTILINE)

    def is_open(address):
        return not any(re.match(re.escape(rule).replace(r"\*", ".*"), address) for rule in rules)

    assert answer["Content-Type"] == "text/plain"
    assert all(map(is_open, ["/", "/boards/corel5k/", "/entries/1/", "/references/", "/how-to-submit/"]))
    costly = [
        "/boards/corel5k/?sort=map",
        "/boards/corel5k/charts/by-year.svg",
        "/boards/corel5k.tex",
        "/compare/",
    ]
    assert not any(map(is_open, costly))


def test_only_a_curator_may_send_a_file_of_labels_and_none_past_the_readers_limit(user, curator):
    def status(sender, size):
        return browser_of(sender).get("/admin/truth/psu/", CONTENT_LENGTH=str(size)).status_code

    limit = MAX_LABEL_FILE_BYTES
    assert [status(curator, limit), status(curator, 2 * limit), status(user, limit)] == [200, 413, 413]
