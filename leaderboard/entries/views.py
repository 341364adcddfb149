from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe

from ..models import Entry
from ..tables.rows import rows_for


@require_safe
def entry_page(request: HttpRequest, pk: int) -> HttpResponse:
    entry = get_object_or_404(Entry.objects.visible_to(request.user).select_related("board"), pk=pk)
    [row] = rows_for([entry], entry.board.protocol)
    own = entry if request.user.is_authenticated and entry.owner_id == request.user.pk else None
    return render(request, "entries/entry.html", {"board": entry.board, "row": row, "own_entry": own})
