"""Real sites for the benchmarks."""

import io
import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path

import django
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


@contextmanager
def site_in_process(*, postgresql: bool) -> Iterator[Path]:
    """Sets Django up in this process, on a new site. Yields its data folder."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        database = stack.enter_context(PostgreSQL()).new_database() if postgresql else ""
        for name in [name for name in os.environ if name.startswith("ANNOBOARD_") or name == "REDIS_URL"]:
            del os.environ[name]
        os.environ.update(
            ANNOBOARD_DATA_DIR=folder, DATABASE_URL=database, DJANGO_SETTINGS_MODULE="leaderboard.settings"
        )
        django.setup()
        logging.disable(logging.WARNING)
        import_module("leaderboard.ops.startup").prepare()
        yield Path(folder)


def forget_uploads(site: Site) -> None:
    """Otherwise the same file would get its earlier result."""
    site.sql("UPDATE leaderboard_submission SET sha256 = ''")
    for path in site.data.glob("private/uploads/*"):
        path.unlink()


def npy(scores: np.ndarray) -> bytes:
    np.save(file := io.BytesIO(), scores)
    return file.getvalue()
