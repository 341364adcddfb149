"""What a board offers for download. Nothing here may depend on hidden labels."""

import csv
import io
import zipfile

import numpy as np
from django.http import Http404

from leaderboard.core.truth_store import load_truth
from leaderboard.models import Edition
from scoring.loading import public_files
from scoring.predictions import TOP
from scoring.synthetic import make_scores

LARGEST_EXAMPLE_MATRIX = 10**6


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
