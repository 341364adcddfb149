"""Mend the accounts that a change of address left without one, or halfway to another account's."""

from typing import Any

from django.db import migrations


def mend(apps: Any, _: object) -> None:
    users = apps.get_model("leaderboard", "User").objects
    addresses = apps.get_model("account", "EmailAddress").objects
    for user in users.filter(email=""):
        wanted = addresses.filter(user=user).order_by("-pk").values_list("email", flat=True)
        free = [email for email in wanted if not users.filter(email=email).exists()]
        # An address that another account holds stays as a pending one, with which its user can still sign in.
        user.email = free[0] if free else f"account-{user.pk}@annoboard.invalid"
        user.save(update_fields=["email"])
    for user in users.iterator():
        others = addresses.filter(user=user).exclude(email__iexact=user.email)
        others.update(primary=False, verified=False)
        if not addresses.filter(user=user, email__iexact=user.email).update(primary=True):
            addresses.create(user=user, email=user.email, primary=True)


class Migration(migrations.Migration):
    dependencies = [
        ("account", "0009_emailaddress_unique_primary_email"),
        ("leaderboard", "0008_web_pages_as_references"),
    ]
    operations = [migrations.RunPython(mend, migrations.RunPython.noop)]
