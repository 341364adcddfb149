from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from leaderboard.core.disclosure import public_notices
from leaderboard.models import Entry
from leaderboard.reports.rows import rows_for
from leaderboard.reports.table import same_method_elsewhere
from leaderboard.web.caching import cached_for_visitors


def _successor(pk: int) -> int:
    """Where an entry's address leads once it has been merged, perhaps more than once."""
    seen = {pk}
    merged = Entry.objects.filter(state=Entry.State.MERGED).exclude(merged_into=None)
    # A link between an anonymous entry and a named one, either way, would unmask it.
    merged = merged.filter(anonymous=F("merged_into__anonymous"))
    while (
        target := merged.filter(pk=pk).values_list("merged_into", flat=True).first()
    ) and target not in seen:
        seen.add(pk := target)
    return pk


@require_safe
@cached_for_visitors
def entry_page(request: HttpRequest, pk: int) -> HttpResponse:
    visible = Entry.objects.visible_to(request.user).select_related("board", "evaluation__truth__edition")
    if (successor := _successor(pk)) != pk and visible.filter(pk=successor).exists():
        # Not permanent: a curator can revert a merge.
        return redirect("entry", successor)
    entry = get_object_or_404(visible, pk=pk)
    [row] = rows_for([entry], entry.board.protocol)
    is_own = request.user.is_authenticated and entry.owner_id == request.user.pk
    context = {
        "board": entry.board,
        "row": row,
        "own_entry": entry if is_own else None,
        "is_listed": entry.is_listed,
        "evaluation": entry.evaluation,
        "notices": public_notices(entry),
        "elsewhere": same_method_elsewhere(row, entry.board),
    }
    return render(request, "entries/entry.html", context)
