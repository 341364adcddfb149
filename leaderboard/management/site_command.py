from typing import Any

from django.core.management.base import BaseCommand, CommandError

from scoring.errors import InputError

from ..preparing import prepare
from ..refusals import Refusal


class SiteCommand(BaseCommand):
    """A command that works on a site that has never been started, and refuses without a traceback."""

    def run(self, **options: Any) -> None:
        raise NotImplementedError

    def handle(self, **options: Any) -> None:
        try:
            prepare()
            self.run(**options)
        except (Refusal, InputError) as error:
            raise CommandError(error) from error
