from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from ..literature.references import cited_publicly
from ..models import Board
from ..tables.caching import cached_for_visitors
from ..tables.query import TableQuery
from .bib_entries import reference_bibtex
from .formats import FORMATS
from .sheet import make_sheet


def _download(name: str, extension: str, text: str) -> HttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, f"{name}.{extension}")}
    return HttpResponse(text, FORMATS[extension].content_type, headers=headers)


@require_safe
@cached_for_visitors
def export(request: HttpRequest, slug: str, extension: str) -> HttpResponse:
    if extension not in FORMATS:
        raise Http404
    query = TableQuery(get_object_or_404(Board.objects.with_editions(), slug=slug), request.user, request.GET)
    sheet = make_sheet(query, request.GET.getlist("entry"), timezone.now().date())
    return _download(slug, extension, FORMATS[extension].write(sheet))


@require_safe
@cached_for_visitors
def all_references(request: HttpRequest) -> HttpResponse:
    return _download("annoboard", "bib", "\n".join(map(reference_bibtex, cited_publicly())))
