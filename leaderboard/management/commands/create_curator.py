import secrets
from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from leaderboard.management.site_command import SiteCommand, account_for
from leaderboard.services.accounts import curators_group, replace_address


class Command(SiteCommand):
    help = "Make a curator's account, or make an account a curator's, and print its new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")

    @transaction.atomic
    def run(self, **options: Any) -> None:
        user = account_for(options["email"])
        # Anybody may have signed up under this address, so what let them in before stops working.
        user.set_password(password := secrets.token_urlsafe(12))
        user.is_active = True
        user.save()
        replace_address(user, user.email, verified=True)
        user.groups.add(curators_group())
        self.stdout.write(f"Curator account: {user.email}  password: {password}")
