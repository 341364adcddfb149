"""Bringing a site's database up to date. Safe to repeat."""

from django.core.management import call_command

from .accounts.curators import curators_group
from .literature.seeding import seed


def prepare() -> None:
    call_command("migrate", verbosity=0, interactive=False)
    call_command("createcachetable", verbosity=0)
    curators_group()
    seed()
