import secrets
import subprocess
import sys

import pytest

from tests.support.live import Site

SAFE = {"ANNOBOARD_URL": "https://board.example.org", "EMAIL_URL": "none"}
# Reading the settings connects to nothing.
READ_SETTINGS = ["-c", "import leaderboard.settings"]
DATABASE = {"DATABASE_URL": "postgres://127.0.0.1/unused"}


def start(folder, command, env):
    site = Site(folder, **env)
    return subprocess.run(
        [sys.executable, *command], cwd=site.cwd, env=site.env, capture_output=True, text=True, timeout=60
    )


@pytest.mark.parametrize(
    ("env", "reason"),
    [
        ({"ANNOBOARD_URL": "http://board.example.org"}, "must start with https://"),
        ({"ANNOBOARD_URL": "board.example.org"}, "must be an address"),
        ({"ANNOBOARD_URL": "https://example.org/board"}, "without a path"),
        (DATABASE, "SECRET_KEY is not set"),
        ({"SECRET_KEY": "change me"}, "could be guessed"),
        ({"SECRET_KEY": "x" * 64}, "could be guessed"),
        ({"EMAIL_URL": ""}, "would end up in the log"),
        ({"EMAIL_URL": "consolemail://"}, "would end up in the log"),
        ({"EMAIL_URL": "smtp://me:hunter2@mail.example.org:25"}, "password unencrypted"),
        ({"EMAIL_URL": "smtp+tls://me:hunter2/x@mail.example.org:587"}, "percent-encoded"),
        ({"DATABASE_URL": "postgres://me:hunter2/x@127.0.0.1/unused"}, "percent-encoded"),
        ({"DATABASE_URL": "postgre://me:hunter2@127.0.0.1/unused"}, "DATABASE_URL must look like"),
        ({"REDIS_URL": "redis://:hunter2#x@127.0.0.1:6379/0"}, "percent-encoded"),
        ({"ANNOBOARD_JOB_MEGABYTES": "4G"}, "ANNOBOARD_JOB_MEGABYTES must be a whole number"),
        ({"ANNOBOARD_LEASE_SECONDS": "0"}, "1 or more"),
    ],
)
def test_a_public_site_says_why_it_will_not_start(tmp_path, env, reason):
    done = start(tmp_path, READ_SETTINGS, SAFE | env)
    assert done.returncode == 1
    assert reason in done.stderr
    assert "Traceback" not in done.stderr
    assert "hunter2" not in done.stderr


@pytest.mark.parametrize(
    "env",
    [
        SAFE,
        SAFE | DATABASE | {"SECRET_KEY": secrets.token_hex(32)},
        SAFE | {"EMAIL_URL": "smtp+tls://me:hunter2@mail.example.org:587"},
        SAFE | {"EMAIL_URL": "smtp+ssl://me%40lab:a%2Fb@mail.example.org:465", "ANNOBOARD_HIDDEN_QUOTA": "0"},
        DATABASE | {"ANNOBOARD_URL": "http://localhost:8000", "ANNOBOARD_WORKERS": ""},
    ],
)
def test_safe_settings_and_loopback_are_let_through(tmp_path, env):
    done = start(tmp_path, READ_SETTINGS, env)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    "command",
    [
        "manage.py serve --port 0",
        "-m gunicorn -c python:leaderboard.gunicorn --bind 127.0.0.1:0",
        "-m celery -A leaderboard.celery worker",
    ],
)
def test_every_way_in_refuses(tmp_path, command):
    done = start(tmp_path, command.split(), SAFE | {"SECRET_KEY": "change me"})
    assert done.returncode
    assert "SECRET_KEY could be guessed" in done.stderr


def test_a_secret_key_is_taken_as_it_is_given(tmp_path):
    command = ["-c", "from leaderboard.settings import SECRET_KEY; print(SECRET_KEY)"]
    key = f"${secrets.token_hex(32)}"
    assert start(tmp_path, command, SAFE | {"SECRET_KEY": key}).stdout.strip() == key


def test_other_users_can_read_nothing_in_a_data_folder_that_the_operator_made(tmp_path):
    (site := Site(tmp_path)).data.mkdir(mode=0o755)
    site.manage("prepare")
    readable = [path for path in site.data.iterdir() if path.stat().st_mode & 0o044 and path.stat().st_size]
    assert readable == []
