"""An edition's public files."""

from django.http import FileResponse, HttpRequest
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from leaderboard.models import Edition
from leaderboard.reports.downloads import open_download

CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "txt": "text/plain; charset=utf-8",
    "zip": "application/zip",
}


@require_safe
def download(request: HttpRequest, slug: str, edition: str, name: str) -> FileResponse:
    found = get_object_or_404(Edition.objects.with_truth(), board__slug=slug, name=edition)
    return FileResponse(
        open_download(found, name),
        as_attachment=True,
        filename=f"{slug}-{edition}-{name}",
        content_type=CONTENT_TYPES[name.rpartition(".")[2]],
    )
