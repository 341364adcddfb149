"""Truth in private storage, and parsed in memory."""

import hashlib
from dataclasses import dataclass, replace
from functools import lru_cache

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from leaderboard.models import TruthVersion
from scoring.benchmarks.model import Benchmark
from scoring.benchmarks.stored import pack, unpack

from .storage import local_copy, reaching_storage

_in_effect: dict[int, tuple[tuple[str, bool], Benchmark]] = {}
"""For each edition's id, the path, visibility and labels of the truth that was in effect when last asked."""


@dataclass(frozen=True)
class StoredTruth:
    """The fields of a `TruthVersion` that follow from its file."""

    sha256: str
    labels_sha256: str
    catalog_sha256: str
    images: int
    feedback_images: int
    train_images: int
    words: int
    categories: int


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def store_truth(benchmark: Benchmark) -> StoredTruth:
    """Write the file. Housekeeping removes it after a day, unless a version refers to it by then."""
    packed, feedback = pack(benchmark), benchmark.feedback
    categories = benchmark.categories.names if benchmark.categories else ()
    stored = StoredTruth(
        sha256=_sha256(packed),
        labels_sha256=_sha256(packed if feedback is None else pack(replace(benchmark, feedback=None))),
        catalog_sha256=_sha256(repr((benchmark.test.names, benchmark.words, categories)).encode()),
        images=len(benchmark.test.names),
        feedback_images=0 if feedback is None else int(feedback.sum()),
        train_images=len(benchmark.train.names) if benchmark.train else 0,
        words=len(benchmark.words),
        categories=len(categories),
    )
    path = TruthVersion(sha256=stored.sha256).path
    with reaching_storage():
        # An import that was cut off may have left the start of the file.
        if default_storage.exists(path) and default_storage.size(path) != len(packed):
            default_storage.delete(path)
        if not default_storage.exists(path):
            default_storage.save(path, ContentFile(packed))
    return stored


def load_truth(truth: TruthVersion) -> Benchmark:
    """A process keeps each edition's present truth in memory, and two other versions in all."""
    key = truth.path, truth.hidden
    kept = _in_effect.get(truth.edition_id)
    if kept and kept[0] == key:
        return kept[1]
    if truth.pk != truth.edition.truth_id:
        return _parse_other(*key)
    _in_effect[truth.edition_id] = key, (benchmark := _parse(*key))
    return benchmark


def _parse(path: str, hidden: bool) -> Benchmark:
    with local_copy(path) as copy:
        return unpack(copy.read_bytes(), hidden=hidden)


# Rescoring needs two: the next version, and the one under which a file was uploaded.
_parse_other = lru_cache(maxsize=2)(_parse)
