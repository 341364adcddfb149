from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError
from django.core.validators import validate_email
from django.db import DatabaseError

from leaderboard.core.errors import Refusal
from leaderboard.core.storage import StorageUnavailable
from leaderboard.models import User
from leaderboard.ops.startup import prepare
from leaderboard.settings import datadir
from scoring.errors import InputError


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except (Refusal, InputError, OSError) as error:
        raise CommandError(error) from error
    except DatabaseError as error:
        raise CommandError(f"Cannot use the database: {error}") from error
    except StorageUnavailable as error:
        raise CommandError(f"Cannot use the file storage: {error}") from error


@contextmanager
def alone_in_folder() -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(datadir.occupied(settings.DATA_DIR))
        except BlockingIOError:
            raise CommandError(f"A site is already running in {settings.DATA_DIR}. Stop it first.") from None
        yield


def account_for(email: str) -> User:
    """The address's account, which is made if it is new."""
    email = email.strip().lower()
    try:
        validate_email(email)
    except ValidationError as error:
        raise CommandError(f"“{email}” is not an email address.") from error
    return User.objects.filter(email=email).first() or User.objects.create_user(email)


class SiteCommand(BaseCommand):
    """A command that works on a site that has never been started, and refuses without a traceback."""

    # The checks would import every view.
    requires_system_checks: Any = []

    def run(self, **options: Any) -> None:
        raise NotImplementedError

    @plain_errors()
    def handle(self, **options: Any) -> None:
        prepare()
        self.run(**options)
