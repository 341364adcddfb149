"""What a board offers for download. Nothing here may depend on hidden labels.

A large board's files take a second or two to make, so each machine keeps them on its disk.
"""

import csv
import io
import tempfile
import threading
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np
from django.conf import settings
from django.http import Http404

from leaderboard.core.pool import give_back_connection
from leaderboard.core.truth_store import load_truth
from leaderboard.models import Edition
from leaderboard.services.truth.editions import is_being_hidden
from leaderboard.services.truth.leaks import without_test_images_in_train
from scoring.benchmarks.stored import all_files, public_files
from scoring.synthetic import make_scores

LARGEST_EXAMPLE_MATRIX = 10**6
EXAMPLE_SCORES = 5
_making = threading.Lock()


def offered_names(edition: Edition) -> list[str]:
    conditions = {
        "train.csv": edition.current.train_images,
        "categories.csv": edition.current.categories,
        "benchmark.zip": edition.offers_labels,
    }
    return ["example.csv", "test.csv", "words.txt", "public.zip", *filter(conditions.get, conditions)]


def open_download(edition: Edition, name: str) -> BinaryIO:
    if name not in offered_names(edition) or (name == "benchmark.zip" and is_being_hidden(edition)):
        raise Http404
    truth, protocol = edition.current, edition.board.protocol
    version = f"{truth.sha256}-{truth.visibility}-{protocol.key}-{protocol.version}-{edition.board.synthetic}"
    path = settings.DATA_DIR / "downloads" / str(edition.pk) / f"{version}-{name}"
    with suppress(FileNotFoundError):
        return path.open("rb")
    give_back_connection()
    with _making:
        # The request ahead in the queue may have made it.
        with suppress(FileNotFoundError):
            return path.open("rb")
        content = _content(edition, name)
        # A full disk costs time, and nothing else.
        with suppress(OSError):
            _keep(path, content, version)
    return io.BytesIO(content)


def _keep(path: Path, content: bytes, version: str) -> None:
    """Store a file whole or not at all, in place of those of the edition's other versions."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for other in path.parent.iterdir():
        if not other.name.startswith(version):
            other.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent.parent) as scratch:
        (draft := Path(scratch, path.name)).write_bytes(content)
        draft.replace(path)


def _content(edition: Edition, name: str) -> bytes:
    if name == "example.csv":
        return _example_file(edition)
    benchmark = load_truth(edition.current)
    if name == "benchmark.zip":
        return _zipped(all_files(benchmark))
    if name in ("train.csv", "public.zip") and benchmark.hidden:
        benchmark = without_test_images_in_train(benchmark)
    files = public_files(benchmark)
    return _zipped(files) if name == "public.zip" else files[name]


def _zipped(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _example_file(edition: Edition) -> bytes:
    """A valid upload: a named score matrix or, where that would be large, a few scores for each image."""
    benchmark, protocol = load_truth(edition.current), edition.board.protocol
    catalog = protocol.catalog(benchmark)
    images, columns = len(catalog.images), len(catalog.columns)
    random = np.random.default_rng(0)
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    if images * columns > LARGEST_EXAMPLE_MATRIX:
        writer.writerow(["image", catalog.label, "score"])
        firsts, scores = (
            random.integers(columns, size=images),
            random.random((images, min(EXAMPLE_SCORES, columns))),
        )
        writer.writerows(
            (image, catalog.columns[(first + step) % columns], f"{score:.5f}")
            for image, first, row in zip(catalog.images, firsts.tolist(), scores.tolist(), strict=True)
            for step, score in enumerate(row)
        )
    else:
        skilful = edition.board.synthetic and not edition.current.hidden
        scores = make_scores(benchmark, protocol.key) if skilful else random.random((images, columns))
        writer.writerow(["image", *catalog.columns])
        for image, row in zip(catalog.images, scores.tolist(), strict=True):
            writer.writerow([image, *(f"{score:.5f}" for score in row)])
    return text.getvalue().encode()
