import secrets
import subprocess
import sys

import pytest

from tests.support.live import Site
from tests.support.services import Redis, eventually, free_port, make_certificate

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
        ({"WEB_CONCURRENCY": "many"}, "WEB_CONCURRENCY must be a whole number"),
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


def test_an_empty_setting_counts_as_unset_for_the_libraries_too(tmp_path):
    with Site(tmp_path, WEB_CONCURRENCY="") as site:
        eventually(lambda: len(site.web_processes()) == 3)
    names = ["AWS_DEFAULT_REGION", "AWS_ENDPOINT_URL", "AWS_PROFILE"]
    keys = {"AWS_ACCESS_KEY_ID": "unused", "AWS_SECRET_ACCESS_KEY": "unused"}
    # Making a client connects to nothing.
    code = "import leaderboard.settings, boto3; print(boto3.client('s3').meta.region_name)"
    assert start(tmp_path, ["-c", code], keys | dict.fromkeys(names, "")).stdout == "us-east-1\n"


REACH_BROKER = """
import django
from leaderboard.celery import app
django.setup()
from leaderboard.ops import health
print(health.check().broker)
app.connection_for_read().ensure_connection(max_retries=0)
"""


@pytest.mark.parametrize(
    ("name", "trust", "accepted"),
    [
        ("IP:127.0.0.1", "system", True),
        ("IP:127.0.0.1", "url", True),
        ("IP:127.0.0.1", None, False),
        ("DNS:other.example.org", "system", False),
        ("DNS:other.example.org", "url", False),
    ],
)
def test_workers_and_health_check_both_verify_the_brokers_certificate(tmp_path, name, trust, accepted):
    make_certificate(tmp_path, name)
    port, certificate = free_port(), str(tmp_path / "fullchain.pem")
    files = ["--tls-cert-file", certificate, "--tls-key-file", tmp_path / "privkey.pem"]
    env = {"REDIS_URL": f"rediss://127.0.0.1:{port}/0"}
    if trust == "system":
        env["SSL_CERT_FILE"] = certificate
    elif trust == "url":
        env["REDIS_URL"] += f"?ssl_ca_certs={certificate}"
    with Redis("--tls-port", str(port), "--tls-auth-clients", "no", *files):
        done = start(tmp_path, ["-c", REACH_BROKER], env)
    assert (done.stdout.strip(), "CERTIFICATE_VERIFY_FAILED" in done.stderr) == (str(accepted), not accepted)
    assert (done.returncode == 0) == accepted
