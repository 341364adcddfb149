"""Parts of the pages on which owners describe and follow their entries."""

from typing import Any

from django import forms, template

from leaderboard.core.audit import values_of
from leaderboard.models import Board, Entry
from leaderboard.models.entries import SETUP
from leaderboard.reports.history.differences import Difference, differences

register = template.Library()
MOST_SUGGESTED = 100


@register.inclusion_tag("entries/_setup_fields.html")
def setup_fields(form: forms.Form, board: Board) -> dict[str, Any]:
    """Each with the values that the table has, since its filters go by the spelling."""
    used = list(Entry.objects.listed().filter(board=board).values(*SETUP).distinct()[:MOST_SUGGESTED])
    return {"fields": [(form[name], sorted({row[name] for row in used} - {""})) for name in SETUP]}


@register.filter
def unapproved_edit(entry: Entry) -> list[Difference]:
    """The owner's edit that waits for review, or that was declined last."""
    edit = entry.proposed
    if not edit and entry.edit_declined:
        edits = entry.history.filter(proposed__isnull=False).order_by("history_id")
        edit = edits.values_list("proposed", flat=True).last()
    return differences([(entry, values_of(entry, edit), edit)])[0] if edit else []
