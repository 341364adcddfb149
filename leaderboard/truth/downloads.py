"""What a board offers for download. Nothing here may depend on hidden labels."""

import csv
import io
import zipfile

import numpy as np
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from scoring.folders import public_files
from scoring.predictions import TOP
from scoring.synthetic import make_scores

from ..models import Edition
from ..tables.caching import cached_for_visitors
from .store import load_truth

LARGEST_EXAMPLE_MATRIX = 10**6
CONTENT_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "txt": "text/plain; charset=utf-8",
    "zip": "application/zip",
}


def example_file(edition: Edition) -> bytes:
    """A valid upload: a named score matrix or, where that would be large, word lists."""
    benchmark, protocol = load_truth(edition.current), edition.board.protocol_key
    catalog = benchmark.catalog(protocol)
    shape = len(catalog.images), len(catalog.columns)
    random = np.random.default_rng(0)
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    if shape[0] * shape[1] > LARGEST_EXAMPLE_MATRIX:
        for image in catalog.images:
            chosen = random.choice(shape[1], min(TOP, shape[1]), replace=False)
            writer.writerow([image, *(catalog.columns[column] for column in chosen)])
    else:
        skilful = edition.board.synthetic and not edition.current.hidden
        scores = make_scores(benchmark, protocol) if skilful else random.random(shape)
        writer.writerow(["image", *catalog.columns])
        for image, row in zip(catalog.images, scores.tolist(), strict=True):
            writer.writerow([image, *(f"{score:.5f}" for score in row)])
    return text.getvalue().encode()


def _content(edition: Edition, name: str) -> bytes:
    if name == "example.csv":
        return example_file(edition)
    files = public_files(load_truth(edition.current))
    if name == "public.zip":
        with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for member, content in files.items():
                archive.writestr(member, content)
        return buffer.getvalue()
    if name not in files:
        raise Http404
    return files[name]


@require_safe
@cached_for_visitors
def download(request: HttpRequest, slug: str, edition: str, name: str) -> HttpResponse:
    content = _content(get_object_or_404(Edition.objects.with_truth(), board__slug=slug, name=edition), name)
    disposition = content_disposition_header(True, f"{slug}-{edition}-{name}")
    return HttpResponse(
        content, CONTENT_TYPES[name.rpartition(".")[2]], headers={"Content-Disposition": disposition}
    )
