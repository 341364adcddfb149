from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.db import transaction

from leaderboard.management.site_command import SiteCommand, account_for
from leaderboard.services.accounts import create_token, curators_group, has_verified_email


class Command(SiteCommand):
    help = "Print a new API token for an account, which is made if it is new."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--curator", action="store_true", help="also make the account a curator")

    @transaction.atomic
    def run(self, **options: Any) -> None:
        user = account_for(options["email"])
        if options["curator"]:
            if not has_verified_email(user):
                raise CommandError(
                    f"{user.email} is not verified, so a stranger may hold it. Run create_curator first."
                )
            user.groups.add(curators_group())
        self.stdout.write(create_token(user, "Made on the command line")[1])
