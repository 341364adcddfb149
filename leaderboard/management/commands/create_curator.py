import secrets
from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.core.validators import validate_email
from django.db import transaction

from ...accounts.curators import curators_group
from ...models import User
from ..site_command import SiteCommand


class Command(SiteCommand):
    help = "Make a curator's account, or make an account a curator's, and print its new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")

    @transaction.atomic
    def run(self, **options: Any) -> None:
        email = options["email"].strip().lower()
        try:
            validate_email(email)
        except ValidationError as error:
            raise CommandError(f"“{email}” is not an email address.") from error
        user = User.objects.filter(email=email).first() or User.objects.create_user(email)
        # Anybody may have signed up under this address, so what let them in before stops working.
        user.set_password(password := secrets.token_urlsafe(12))
        user.save()
        user.tokens.all().delete()
        user.groups.add(curators_group())
        self.stdout.write(f"Curator account: {email}  password: {password}")
