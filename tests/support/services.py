"""Private PostgreSQL and Redis servers on loopback, which a test may stop and start."""

import json
import os
import random
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import boto3
import psycopg2
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from .needs import program

# Below those that outgoing connections get, one of which could take the port of a server that restarts.
_ports = iter(random.sample(range(20_000, 32_000), 12_000))


def free_port():
    for port in _ports:
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("no free port")


def eventually(probe, seconds=60, ignoring=()):
    """The probe's first true result."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            if result := probe():
                return result
        except ignoring:
            if time.monotonic() > deadline:
                raise
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.05)


def make_certificate(folder, name):
    """A self-signed fullchain.pem and its privkey.pem, for a name such as DNS:example.org or IP:127.0.0.1."""
    request = f"req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName={name}"
    files = ["-keyout", "privkey.pem", "-out", "fullchain.pem"]
    subprocess.run(
        [program("openssl"), *request.split(), *files], cwd=folder, check=True, capture_output=True
    )


class Service:
    stop_signal = signal.SIGKILL

    def __init__(self):
        self.port = free_port()
        self.folder = tempfile.mkdtemp(prefix="annoboard-service-")

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait()

    @contextmanager
    def down(self):
        self.stop()
        try:
            yield
        finally:
            self.start()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)


class Redis(Service):
    """Keeps nothing on disk, so a restart empties it."""

    def __init__(self, *options):
        super().__init__()
        self.options = options

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen([*command, *self.options], cwd=self.folder, stdout=subprocess.DEVNULL)
        eventually(lambda: socket.create_connection(("127.0.0.1", self.port)), ignoring=OSError).close()


class PostgreSQL(Service):
    stop_signal = signal.SIGINT

    def __init__(self):
        super().__init__()
        # PostgreSQL refuses to run as root.
        user = "postgres" if os.geteuid() == 0 else None
        self.options = {
            "user": user,
            "cwd": self.folder,
            "stdout": subprocess.DEVNULL,
            "stderr": subprocess.STDOUT,
        }
        initdb = [
            program("initdb"),
            "-D",
            self.folder,
            "-U",
            "postgres",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-sync",
        ]
        if user:
            shutil.chown(self.folder, user)
        subprocess.run([*initdb, "--locale", "C.UTF-8"], check=True, **self.options)

    def url(self, database="postgres"):
        return f"postgres://postgres@127.0.0.1:{self.port}/{database}"

    def start(self):
        command = [program("postgres"), "-D", self.folder, "-h", "127.0.0.1", "-p", str(self.port), "-k", ""]
        self.process = subprocess.Popen(command, **self.options)
        eventually(lambda: psycopg2.connect(self.url()), ignoring=psycopg2.OperationalError).close()

    def new_database(self):
        name = f"site_{uuid.uuid4().hex}"
        connection = psycopg2.connect(self.url())
        connection.autocommit = True
        connection.cursor().execute(f"CREATE DATABASE {name}")
        connection.close()
        return self.url(name)


class S3(Service):
    """SeaweedFS, with one bucket."""

    def __init__(self):
        super().__init__()
        key, secret, endpoint = uuid.uuid4().hex, uuid.uuid4().hex, f"http://127.0.0.1:{self.port}"
        self.env = {
            "ANNOBOARD_S3_BUCKET": "annoboard",
            "AWS_ENDPOINT_URL": endpoint,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": key,
            "AWS_SECRET_ACCESS_KEY": secret,
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }
        self.client = boto3.client(
            "s3",
            "us-east-1",
            endpoint_url=endpoint,
            aws_access_key_id=key,
            aws_secret_access_key=secret,
            config=Config(proxies={}, retries={"max_attempts": 0}),
        )
        site = {
            "name": "site",
            "credentials": [{"accessKey": key, "secretKey": secret}],
            "actions": ["Admin"],
        }
        Path(self.folder, "s3.json").write_text(json.dumps({"identities": [site]}))
        parts = ("master", "volume", "filer")
        self.grpc = {part: free_port() for part in (*parts, "s3")}
        self.ports = [f"-{part}.port={free_port()}" for part in parts]
        self.ports += [f"-{part}.port.grpc={port}" for part, port in self.grpc.items()]

    def start(self):
        command = [
            *(program("weed"), "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", *self.ports),
            *("-master.telemetry=false", "-master.raftHashicorp", "-master.volumeSizeLimitMB=64"),
            *("-s3", f"-s3.port={self.port}", "-s3.port.iceberg=0"),
            *("-s3.config=s3.json", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"),
        ]
        self.process = subprocess.Popen(
            command, cwd=self.folder, stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT
        )
        starting = (BotoCoreError, ClientError)
        if not eventually(self.client.list_buckets, ignoring=starting)["Buckets"]:
            eventually(lambda: self.client.create_bucket(Bucket="annoboard"), ignoring=starting)
        eventually(lambda: self.client.put_object(Bucket="annoboard", Key="ready", Body=b"1"), 60, starting)

    def stop(self):
        super().stop()
        for part, port in self.grpc.items():
            Path(f"/tmp/seaweedfs-{part}-grpc-{port}.sock").unlink(missing_ok=True)

    def names(self, prefix):
        listing = self.client.list_objects_v2(Bucket="annoboard", Prefix=prefix)
        return {item["Key"] for item in listing.get("Contents", [])}
