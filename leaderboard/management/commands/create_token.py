from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.core.validators import validate_email

from ...accounts.curators import curators_group
from ...accounts.tokens import create_token
from ...models import User
from ..site_command import SiteCommand


class Command(SiteCommand):
    help = "Print a new API token for an account, which is made if it is new."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--curator", action="store_true", help="also make the account a curator")

    def run(self, **options: Any) -> None:
        email = options["email"].strip().lower()
        try:
            validate_email(email)
        except ValidationError as error:
            raise CommandError(f"“{email}” is not an email address.") from error
        user = User.objects.filter(email=email).first() or User.objects.create_user(email)
        if options["curator"]:
            user.groups.add(curators_group())
        self.stdout.write(create_token(user, "Made on the command line")[1])
