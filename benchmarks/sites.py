"""Real sites for the benchmarks to upload to."""

import io
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np

from scoring.benchmarks.model import Benchmark
from scoring.benchmarks.stored import pack
from scoring.protocols import likely_protocol
from tests.support.live import Site
from tests.support.services import PostgreSQL, Redis

SITES = {"embedded": True, "PostgreSQL and Redis": False}


@contextmanager
def new_site(
    boards: dict[str, Benchmark], *, embedded: bool, **env: str
) -> Iterator[tuple[Site, Redis | None]]:
    """A site that is not yet started, with public truth on each board and no quota to speak of."""
    with ExitStack() as stack:
        folder, broker = Path(stack.enter_context(tempfile.TemporaryDirectory())), None
        if not embedded:
            database, broker = stack.enter_context(PostgreSQL()), stack.enter_context(Redis())
            env |= {"DATABASE_URL": database.url(), "REDIS_URL": broker.url}
        site = Site(folder, ANNOBOARD_PUBLIC_QUOTA="1000000", **env)
        for slug, benchmark in boards.items():
            (truth := folder / f"{slug}.zip").write_bytes(pack(benchmark))
            protocol = likely_protocol(benchmark).key
            site.manage("import_benchmark", slug, truth, "--truth", "public", "--protocol", protocol)
        yield site, broker


def forget_uploads(site: Site) -> None:
    """Otherwise the same file would get its earlier result."""
    site.sql("UPDATE leaderboard_submission SET sha256 = ''")
    for path in site.data.glob("private/uploads/*"):
        path.unlink()


def npy(scores: np.ndarray) -> bytes:
    np.save(file := io.BytesIO(), scores)
    return file.getvalue()
