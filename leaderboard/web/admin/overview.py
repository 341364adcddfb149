"""What needs doing."""

from typing import Any

from django.db.models import Count

from leaderboard.models import Board, Edition, Entry
from leaderboard.services.entries.review import awaiting_review
from leaderboard.services.literature.references import duplicated
from leaderboard.services.queue import rescoring


def to_do() -> dict[str, Any]:
    waiting = dict(awaiting_review().values_list("state").annotate(Count("pk")))
    listed = dict(Entry.objects.listed().values_list("board").annotate(Count("pk")))
    moving = Edition.objects.exclude(next_truth=None).select_related("board")
    return {
        "new_entries": waiting.get(Entry.State.WAITING, 0),
        "edits": waiting.get(Entry.State.LISTED, 0),
        "rescore_errors": Entry.objects.filter(state=Entry.State.LISTED, stale=True).count(),
        "duplicates": len(duplicated()),
        "rescoring": [(edition, *rescoring.progress(edition)) for edition in moving],
        "boards": [(board, listed.get(board.pk, 0)) for board in Board.objects.with_editions()],
    }
