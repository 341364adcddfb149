"""The pieces that a challenge adds to other pages."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import mark_safe
from markdown_it import MarkdownIt

from leaderboard.core.disclosure import private_part
from leaderboard.core.times import time_in_words
from leaderboard.models import Board, Submission
from leaderboard.reports.tables.rows import Cell, Row
from leaderboard.services.challenges import participants
from scoring.protocols import Metric

register = template.Library()
register.filter(participants.lets_list)
# This preset escapes HTML and refuses script links. An image could track readers, so it becomes a link.
MARKDOWN = MarkdownIt("js-default", {"linkify": False}).disable("image")


@register.filter
def markdown(text: str) -> str:
    return mark_safe(MARKDOWN.render(text))


@register.filter
def moment(time: datetime) -> str:
    """In UTC; `local-time.js` adds the reader's own time."""
    return format_html('<time datetime="{}" data-local>{}</time>', time.isoformat(), time_in_words(time))


@register.filter
def lacks_feedback(board: Board) -> bool:
    """Whether its truth is hidden and has no feedback part, so that a running challenge shows no figures."""
    return any(not private_part(edition.current) for edition in board.ready_editions)


@register.filter
def cells_for(row: Row, metrics: Iterable[Metric]) -> list[Cell]:
    return [row.cell(metric.key) for metric in metrics]


@register.inclusion_tag("challenges/_participation.html", takes_context=True)
def participation(context: Any, board: Board, submission: Submission | None = None) -> dict[str, object]:
    """Where the signed-in user stands in a running challenge and, given one, what becomes of their upload."""
    user = context["user"]
    participant = participants.participant_of(user, board)
    best, final = participants.best_and_final(participant) if participant else (None, None)
    return {
        "board": board,
        "submission": submission,
        "user": user,
        "csrf_token": context.get("csrf_token"),
        "participant": participant,
        "best": best,
        "final": final,
        "left": participants.uploads_left(user, board),
        "has_closed": board.has_closed(timezone.now()),
        "counts": submission and participants.eligible(board).filter(pk=submission.pk).exists(),
    }
