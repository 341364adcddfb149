"""Deleting an account, without tearing holes in tables that papers cite."""

from functools import partial

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db import transaction

from leaderboard.core.audit import recording, remove
from leaderboard.core.errors import Refusal
from leaderboard.core.storage import discard
from leaderboard.models import Entry, Job, User

from .entries import owners
from .lifecycle import Transition, apply

State = Entry.State
WHY = "Its owner's account was deleted"
# The one thing that is ever erased from the history. The owner's number stays there, since a dated table
# groups rows by it; it leads to nobody once the account is gone.
PERSONAL = {"authors": "", "proposed": None}


def delete_account(user: User, confirmation: str, *, withdraw: bool) -> None:
    """Listed entries stay, without the submitter's name, unless `withdraw`. All else of the user's goes."""
    if confirmation.strip().lower() != user.email.lower():
        raise Refusal("To confirm, type the email address of this account.", "invalid", 422)
    with recording("Account deleted", None, WHY):
        # An upload takes the same lock, so each is either deleted below or refused.
        if not User.objects.select_for_update().filter(pk=user.pk):
            return
        if list(User.objects.curators()[:2]) == [user]:
            raise Refusal("You are the site's only curator. Appoint another before you leave.")
        # Merged entries come first, to hand on what was merged into them while the kept one is still there.
        for entry in sorted(user.entries.all(), key=lambda entry: entry.state != State.MERGED):
            entry.refresh_from_db()
            stays = _stays(entry, withdraw)
            if not stays and apply(Transition.WITHDRAW, [entry], user, WHY):
                owners.release_merged(entry, user)
            _forget_owner(entry)
            if not stays:
                _delete(entry)
        _delete_uploads(user)
        about_user = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(User))
        about_user.filter(object_id=str(user.pk)).update(object_repr="a deleted account")
        user.delete()


def _stays(entry: Entry, withdraw: bool) -> bool:
    """A challenge's final ranking keeps its entries; a running one loses a participant who leaves."""
    if hasattr(entry, "participant"):
        return hasattr(entry, "placing") and entry.state in (State.LISTED, State.DISQUALIFIED)
    return entry.state == State.LISTED and not withdraw


def _forget_owner(entry: Entry) -> None:
    # A disqualification's reason is part of a public ranking; any other was written to the owner.
    personal = PERSONAL if entry.state == State.DISQUALIFIED else {**PERSONAL, "verdict": ""}
    apply(Transition.FORGET_OWNER, [entry], None, WHY, owner=None, **personal)
    entry.history.update(**personal)


def _delete(entry: Entry) -> None:
    """Its last record keeps its state, so what a curator has hidden stays out of the public history."""
    merged = Entry.objects.filter(merged_into=entry)
    apply(Transition.FORGET_OWNER, merged, None, WHY, merged_into_id=entry.merged_into_id)
    past = Entry.history.filter(id=entry.pk)
    remove(entry, None, WHY)
    # What was once listed stays in the tables of those days.
    if not past.filter(state=State.LISTED).exists():
        past.delete()


def _delete_uploads(user: User) -> None:
    unlisted = user.submissions.filter(entry=None)
    # A worker ends its job and stores its result at once. After this it has done so, or never will.
    Job.objects.filter(submission__in=unlisted).delete()
    for submission in unlisted:
        transaction.on_commit(partial(discard, submission.path))
    unlisted.delete()
    user.submissions.update(filename="")
