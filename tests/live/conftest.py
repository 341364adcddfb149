"""Tests against real processes: web server, worker, database and broker."""

from contextlib import ExitStack

import pytest

from tests.support.live import Site
from tests.support.services import S3, Redis


@pytest.fixture(scope="module")
def embedded_site(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site:
        yield site


@pytest.fixture(scope="module", params=["embedded", "postgresql-redis"])
def site(request, tmp_path_factory):
    with ExitStack() as stack:
        env = dict(getattr(request.module, "SITE_ENV", {}))
        if request.param != "embedded":
            database = request.getfixturevalue("postgresql").new_database()
            env |= {"DATABASE_URL": database, "REDIS_URL": stack.enter_context(Redis()).url}
        yield stack.enter_context(Site(tmp_path_factory.mktemp("site"), **env))


@pytest.fixture(scope="module")
def s3():
    with S3() as server:
        yield server
