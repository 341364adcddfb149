"""Deleting an account, without tearing holes in tables that papers cite."""

from functools import partial

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.core.files.storage import default_storage
from django.db import transaction

from leaderboard.core.audit import change, changing_tables
from leaderboard.core.errors import Refusal
from leaderboard.models import Entry, User

from . import entries

WHY = "Its owner's account was deleted"


def delete_account(user: User, confirmation: str, *, withdraw: bool) -> None:
    """Listed entries stay, without the submitter's name, unless `withdraw`. All else of the user's goes."""
    if confirmation.strip().lower() != user.email.lower():
        raise Refusal("To confirm, type the email address of this account.", "invalid", 422)
    with changing_tables():
        if list(User.objects.curators()[:2]) == [user]:
            raise Refusal("You are the site's only curator. Appoint another before you leave.")
        # Merged entries come first, to hand on what was merged into them while their kept is there.
        for entry in sorted(user.entries.all(), key=lambda entry: entry.state != Entry.State.MERGED):
            keep = entry.state == Entry.State.LISTED and not withdraw
            if not keep and entry.state not in (Entry.State.HIDDEN, Entry.State.MERGED):
                entries.withdraw(entry, user)
            _forget_owner(entry, keep=keep)
        unlisted = user.submissions.filter(entry=None)
        for submission in unlisted:
            transaction.on_commit(partial(default_storage.delete, submission.path))
        unlisted.delete()
        user.submissions.update(filename="")
        about_user = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(User))
        about_user.filter(object_id=str(user.pk)).update(object_repr="a deleted account")
        user.delete()


def _forget_owner(entry: Entry, *, keep: bool) -> None:
    past = Entry.history.filter(id=entry.pk)
    personal = {"owner": None, "authors": "", "proposed": None, "verdict": ""}
    change(entry, None, WHY, **personal, state=Entry.State.LISTED if keep else Entry.State.WITHDRAWN)
    past.update(**personal)
    if keep:
        return
    Entry.objects.filter(merged_into=entry).update(merged_into=entry.merged_into_id)
    entry.delete()
    # What was once listed stays in the tables of those days.
    if not past.filter(state=Entry.State.LISTED).exists():
        past.delete()
