from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand, CommandError

from leaderboard.management.site_command import plain_errors
from leaderboard.services.queue import presence


class Command(BaseCommand):
    help = "Exit with 0 if this machine's worker, or the site's scheduler, is at work."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("part", choices=["worker", "scheduler"])

    @plain_errors()
    def handle(self, **options: Any) -> None:
        if options["part"] == "scheduler":
            if not presence.scheduler_is_running():
                raise CommandError("No scheduler has started a sweep lately.")
        elif not any(presence.is_local(worker.name) for worker in presence.workers()):
            raise CommandError("No scoring process is running on this machine.")
