"""docker-compose.yml as it is written, spread over machines that share only PostgreSQL, Redis and S3."""

import os
import re
import signal
import ssl
import subprocess
from contextlib import ExitStack
from types import SimpleNamespace

import httpx
import pytest

from tests.support.composed import HOST, Container, compose_config, filled_in, make_database, services_of
from tests.support.faults import Upload
from tests.support.faulty import FAULTY
from tests.support.live import Api, kill
from tests.support.needs import ROOT, program
from tests.support.services import Redis, eventually, free_port, make_certificate

PROXIED = {"Host": HOST, "X-Forwarded-Proto": "https"}


@pytest.fixture(scope="module")
def stack(tmp_path_factory, postgresql, s3):
    services = services_of(tmp_path_factory.mktemp("compose"), filled_in() | s3.env)
    make_database(postgresql, services["postgres"]["environment"])
    with ExitStack() as running:
        broker = running.enter_context(Redis(*services["redis"]["command"][1:]))

        def container(name, **env):
            return Container(tmp_path_factory.mktemp(name), services[name], postgresql, broker, **env)

        prepares = [container("prepare").start() for _ in range(3)]
        assert [each.process.wait(120) for each in prepares] == [0, 0, 0], [each.log for each in prepares]
        web, other_web, worker, scheduler = (
            running.enter_context(container(name, **FAULTY)) for name in ("web", "web", "worker", "scheduler")
        )
        for each in (web, other_web):
            eventually(each.health, ignoring=httpx.HTTPError)
        api = web.api()
        api.headers.update(PROXIED)
        yield SimpleNamespace(**locals())


@pytest.mark.parametrize("name", ["ANNOBOARD_URL", "SECRET_KEY", "POSTGRES_PASSWORD", "REDIS_PASSWORD"])
def test_no_secret_has_a_default(tmp_path, name):
    done = compose_config(tmp_path, filled_in() | {name: ""})
    assert done.returncode
    assert name in done.stderr


def test_a_second_machine_uses_the_database_and_broker_that_it_is_given(tmp_path):
    given = {
        "DATABASE_URL": "postgres://me:pw@db.example.org/site",
        "REDIS_URL": "rediss://:pw@db.example.org/0",
    }
    services = services_of(tmp_path, filled_in() | given | {"WEB_CONCURRENCY": "5"})
    for name in ("prepare", "web", "worker", "scheduler"):
        assert given.items() | {("WEB_CONCURRENCY", "5")} <= services[name]["environment"].items()


def test_settings_that_are_left_empty_keep_their_defaults(tmp_path):
    empty = dict.fromkeys(["DATABASE_URL", "REDIS_URL", "ANNOBOARD_DATA_DIR", "WEB_CONCURRENCY"], "")
    values = filled_in()
    assert services_of(tmp_path, values | empty) == services_of(tmp_path, values)


def test_only_the_web_port_is_published_and_only_to_the_proxy(stack):
    ports = [(name, port["host_ip"]) for name, it in stack.services.items() for port in it.get("ports", [])]
    assert ports == [("web", "127.0.0.1")]


def test_preparing_on_three_machines_at_once_loads_the_content_once(stack):
    assert stack.web.sql("SELECT count(*) FROM leaderboard_entry WHERE origin = 'reported'") == [(159,)]


def test_the_deployment_check_is_clean(stack):
    assert "no issues (0 silenced)" in stack.web.manage("check", "--deploy", "--fail-level", "WARNING").stdout


def test_every_health_check_passes(stack):
    eventually(lambda: stack.web.health()["status"] == "ok")
    assert all(each.is_healthy() for each in (stack.web, stack.worker, stack.scheduler))
    for name, port, listening in [("postgres", "5432", stack.postgresql), ("redis", "6379", stack.broker)]:
        tool, *arguments = stack.services[name]["healthcheck"]["test"][1:]
        command = [program(tool), *(str(listening.port) if word == port else word for word in arguments)]
        subprocess.run(command, env=os.environ | stack.services[name]["environment"], check=True)


def test_an_upload_to_one_machine_is_scored_on_another_and_read_on_a_third(stack):
    upload = Upload(stack.web, stack.api)
    upload.api = Api(stack.other_web.url, stack.api.token)
    upload.api.headers.update(PROXIED)
    upload.assert_scored_once()
    assert f"uploads/{upload.id}" in stack.s3.names("uploads/")
    assert f"submission={upload.id} accepted" in stack.web.log
    eventually(lambda: f"submission={upload.id} scored" in stack.worker.log)
    for each in (stack.web, stack.other_web, stack.worker):
        eventually(lambda each=each: not [path for path in each.data.glob("*/**/*") if path.is_file()])


def test_a_file_that_the_bucket_has_lost_fails_and_is_not_blamed_on_its_owner(stack):
    upload = Upload(stack.worker, stack.api, "hold")
    upload.holder()
    stack.s3.client.delete_object(Bucket="annoboard", Key=f"uploads/{upload.id}")
    upload.let_go()
    assert upload.result()["status"] == "failed"


def test_with_the_bucket_down_uploads_are_refused_and_jobs_wait(stack):
    upload = Upload(stack.worker, stack.api, "hold")
    upload.holder()
    with stack.s3.down():
        upload.let_go()
        answer = stack.api.upload("sandbox", b"1")
        assert (answer.status_code, answer.json()["error"]["code"]) == (503, "unavailable")
        assert stack.web.health()["storage"] is False
        eventually(lambda: f"submission={upload.id} try 1 broke" in stack.worker.log)
    upload.assert_scored_once()


def test_a_worker_that_is_told_to_stop_finishes_its_job(stack):
    upload = Upload(stack.worker, stack.api, "hold")
    upload.holder()
    stack.worker.process.send_signal(signal.SIGTERM)
    upload.let_go()
    assert stack.worker.process.wait(60) == 0
    upload.assert_scored_once()
    assert not stack.worker.is_healthy()
    stack.worker.start()


def test_a_job_outlives_its_machine(stack):
    upload = Upload(stack.worker, stack.api, "hold")
    holder = upload.holder()
    holder.suspend()
    # From here, a dead process of another machine cannot be told from a live one: only the lease can end.
    stack.web.sql("UPDATE leaderboard_job SET worker = '1@elsewhere', lease_until = now() + '2 seconds'")
    kill(holder)
    upload.assert_scored_once()


@pytest.fixture(scope="module")
def proxy(stack, tmp_path_factory):
    """nginx as docs/deploying.md sets it up. Gives a client for any loopback address."""
    folder, port = tmp_path_factory.mktemp("nginx"), free_port()
    make_certificate(folder, f"DNS:{HOST}")
    server = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/deploying.md").read_text(), re.DOTALL)[1]
    server = server.replace("listen 443", f"listen 127.0.0.1:{port}").replace(":8000", f":{stack.web.port}")
    server = server.replace(f"/etc/letsencrypt/live/{HOST}", str(folder))
    paths = " ".join(f"{kind}_temp_path .;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    options = "daemon off; master_process off; pid nginx.pid; events {}"
    (folder / "nginx.conf").write_text(f"{options} http {{ access_log off; {paths} {server} }}")
    nginx = subprocess.Popen([program("nginx"), "-e", "stderr", "-p", folder, "-c", "nginx.conf"])
    trust = ssl.create_default_context(cafile=folder / "fullchain.pem")
    trust.check_hostname = False

    def client(address="127.0.0.1"):
        transport = httpx.HTTPTransport(verify=trust, local_address=address)
        headers = {"Host": HOST, "Origin": f"https://{HOST}"}
        return httpx.Client(
            base_url=f"https://127.0.0.1:{port}", transport=transport, headers=headers, timeout=60
        )

    try:
        eventually(lambda: client().get("/healthz"), ignoring=httpx.HTTPError)
        yield client
    finally:
        nginx.kill()
        nginx.wait()


def send_form(client, path, **fields):
    token = client.get(path).cookies["csrftoken"]
    return client.post(
        path, data={**fields, "csrfmiddlewaretoken": token}, headers={"Cookie": f"csrftoken={token}"}
    )


def test_the_first_curator_signs_in_through_the_proxy(stack, proxy):
    password = stack.web.manage("create_curator", "head@example.org").stdout.split()[-1]
    signed_in = send_form(proxy(), "/accounts/login/", login="head@example.org", password=password)
    assert all("Secure" in cookie for cookie in signed_in.headers.get_list("Set-Cookie"))
    page = proxy().get("/status/", headers={"Cookie": f"sessionid={signed_in.cookies['sessionid']}"})
    assert "PostgreSQL" in page.text
    assert "max-age" in page.headers["Strict-Transport-Security"]
    plain = httpx.get(stack.web.url, headers={"Host": HOST}, trust_env=False)
    assert plain.headers["Location"] == f"https://{HOST}/"


def test_a_large_upload_passes_the_proxy(stack, proxy):
    answer = proxy().post(
        "/api/v1/submissions",
        data={"board": "sandbox", "method": "Large"},
        files={"file": bytes(12 * 2**20)},
        headers={"Authorization": f"Bearer {stack.api.token}"},
    )
    assert answer.status_code == 202


def test_rate_limits_tell_clients_behind_the_proxy_apart_and_no_reset_link_is_logged(stack, proxy):
    def reset(address, email):
        return send_form(proxy(address), "/accounts/password/reset/", email=email).status_code

    assert any(reset("127.0.0.2", f"nobody{number}@example.org") == 429 for number in range(200))
    assert reset("127.0.0.3", "researcher@example.org") == 302
    assert "/password/reset/key/" not in stack.web.log
