"""Where a result stands in its table's default order."""

from dataclasses import dataclass

from django.db.models import Q

from ..disclosure import released_metrics
from ..models import Entry, Submission, User
from .rows import Row, rows_for
from .table import PAGE_SIZE


@dataclass(frozen=True)
class Standing:
    rank: int
    total: int
    above: Row | None
    below: Row | None


def _ahead_of(lead: float | None, entry: Entry | None) -> Q:
    return Q(lead__gt=lead) | Q(lead=lead, id__lt=entry.pk) if entry else Q(lead__gte=lead)


def standing(submission: Submission) -> Standing:
    assert submission.evaluation
    protocol, entry = submission.board.protocol, getattr(submission, "entry", None)
    is_ahead = _ahead_of(released_metrics(submission.evaluation)[protocol.lead], entry)
    others = Entry.objects.filter(board=submission.board).listed().exclude(pk=entry.pk if entry else 0)
    ahead, behind = others.filter(is_ahead), others.exclude(is_ahead).exclude(lead=None)
    above, below = ahead.order_by("lead", "-id").first(), behind.order_by("-lead", "id").first()
    rows = rows_for(filter(None, [above, below]), protocol)
    return Standing(
        ahead.count() + 1, others.count() + 1, rows[0] if above else None, rows[-1] if below else None
    )


def address_in_table(entry: Entry, viewer: User) -> str:
    ahead = Entry.objects.filter(board=entry.board).in_table_for(viewer).filter(_ahead_of(entry.lead, entry))
    page = ahead.count() // PAGE_SIZE + 1
    return f"{entry.board.get_absolute_url()}{f'?page={page}' if page > 1 else ''}#entry-{entry.pk}"
