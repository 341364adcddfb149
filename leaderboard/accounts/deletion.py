"""Deleting an account, without tearing holes in tables that papers cite."""

from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction

from ..changes import change, changing_tables
from ..models import Entry, User
from ..refusals import Refusal

WHY = "Its owner's account was deleted"


def delete_account(user: User, confirmation: str, *, withdraw: bool) -> None:
    """Listed entries stay, without the submitter's name, unless `withdraw`. All else of the user's goes."""
    if confirmation.strip().lower() != user.email.lower():
        raise Refusal("To confirm, type the email address of this account.", "invalid", 422)
    with changing_tables():
        for entry in user.entries.all():
            _forget_owner(entry, keep=entry.state == Entry.State.LISTED and not withdraw)
        unlisted = user.submissions.filter(entry=None)
        for submission in unlisted:
            transaction.on_commit(partial(default_storage.delete, submission.path))
        unlisted.delete()
        user.submissions.update(filename="")
        user.delete()


def _forget_owner(entry: Entry, *, keep: bool) -> None:
    past = Entry.history.filter(id=entry.pk)
    personal = {"owner": None, "authors": "", "proposed": None, "verdict": ""}
    change(entry, None, WHY, **personal, state=Entry.State.LISTED if keep else Entry.State.WITHDRAWN)
    past.update(**personal)
    if keep:
        return
    Entry.objects.filter(merged_into=entry).update(merged_into=None)
    entry.delete()
    # What was once listed stays in the tables of those days.
    if not past.filter(state=Entry.State.LISTED).exists():
        past.delete()
