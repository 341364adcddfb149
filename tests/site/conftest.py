"""Tests inside the process, on a database that holds the site's initial content."""

import environ
import pytest
from django.core.cache import caches
from django.db import connections

from leaderboard.models import Board
from leaderboard.ops.startup import prepare
from tests.support import making
from tests.support.curating import Curator


@pytest.fixture(scope="session")
def django_db_modify_db_settings(request):
    if request.config.getoption("postgresql"):
        url = request.getfixturevalue("postgresql").url()
        connections.settings["default"].update(environ.Env.db_url_config(url), OPTIONS={})
        del connections["default"]


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock():
        prepare()


@pytest.fixture(autouse=True)
def _database(db):
    caches["pages"].clear()


@pytest.fixture
def user():
    return making.make_user()


@pytest.fixture
def curator():
    return making.make_user(curator=True)


@pytest.fixture
def sandbox():
    """Public truth, no review."""
    return Board.objects.get(slug="sandbox")


@pytest.fixture
def hidden():
    """Hidden truth, no review."""
    return making.make_board("secret")


@pytest.fixture
def reviewed():
    """Public truth, with review."""
    return making.make_board("reviewed", hidden=False, review=True)


@pytest.fixture
def admin(curator):
    return Curator(curator)
