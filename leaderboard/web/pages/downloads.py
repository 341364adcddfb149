from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from leaderboard.models import Edition
from leaderboard.reports.downloads import _content
from leaderboard.web.caching import cached_for_visitors

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "txt": "text/plain; charset=utf-8",
    "zip": "application/zip",
}


@require_safe
@cached_for_visitors
def download(request: HttpRequest, slug: str, edition: str, name: str) -> HttpResponse:
    content = _content(get_object_or_404(Edition.objects.with_truth(), board__slug=slug, name=edition), name)
    disposition = content_disposition_header(True, f"{slug}-{edition}-{name}")
    return HttpResponse(
        content, CONTENT_TYPES[name.rpartition(".")[2]], headers={"Content-Disposition": disposition}
    )
