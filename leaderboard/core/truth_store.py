"""Truth in private storage, and parsed in memory."""

import hashlib
import secrets
from functools import lru_cache

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from leaderboard.models import Edition, TruthVersion
from scoring.benchmarks.model import Benchmark
from scoring.loading import load_benchmark, pack_benchmark

from .storage import local_copy


def store_truth(edition: Edition, benchmark: Benchmark, *, hidden: bool) -> TruthVersion:
    packed = pack_benchmark(benchmark)
    sha256 = hashlib.sha256(packed).hexdigest()
    truth, _ = edition.versions.get_or_create(
        sha256=sha256,
        hidden=hidden,
        defaults={
            "name": secrets.token_hex(6) if hidden else sha256[:12],
            "images": len(benchmark.test.names),
            "train_images": len(benchmark.train.names) if benchmark.train else 0,
            "words": len(benchmark.words),
            "categories": len(benchmark.categories.names) if benchmark.categories else 0,
        },
    )
    # An import that was cut off may have left the start of the file.
    if default_storage.exists(truth.path) and default_storage.size(truth.path) != len(packed):
        default_storage.delete(truth.path)
    if not default_storage.exists(truth.path):
        default_storage.save(truth.path, ContentFile(packed))
    return truth


def load_truth(truth: TruthVersion) -> Benchmark:
    return _load(truth.path, truth.hidden)


@lru_cache(maxsize=128)
def _load(path: str, hidden: bool) -> Benchmark:
    with local_copy(path) as copy:
        return load_benchmark(copy, hidden=hidden)
