"""The public benchmarks by name. Their labels are fetched once, checked against `public.toml` and cached."""

import hashlib
import os
import tempfile
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path

from platformdirs import user_cache_path

from ..errors import BenchmarkError, DownloadError
from . import stored, upstream
from .model import Benchmark

ORIGIN = "https://raw.githubusercontent.com"
CONNECT_AND_READ_SECONDS = (4, 20)


@dataclass(frozen=True)
class PublicBenchmark:
    name: str
    protocol: str
    folder: str
    convert: str
    sha256: str
    files: dict[str, str]

    def addresses(self, origin: str | None = None) -> dict[str, str]:
        """Each file's address, by its name. `origin` names a mirror, as ANNOSCORE_MIRROR does."""
        origin = origin or os.environ.get("ANNOSCORE_MIRROR") or ORIGIN
        return {name: f"{origin.rstrip('/')}/{self.folder}/{name}" for name in self.files}

    def load(self, source: Path | None = None, origin: str | None = None) -> Benchmark:
        """The benchmark from the cache. If it is not there yet, `fetch` puts it there."""
        path = cache_folder() / f"{self.name}.zip"
        if path.is_file() and _sha256(packed := path.read_bytes()) == self.sha256:
            return replace(stored.unpack(packed), protocol=self.protocol)
        benchmark = self.fetch(source, origin)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            # The runs of a sweep may all start at once, and none may read half a file.
            with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
                (draft := Path(scratch, path.name)).write_bytes(stored.pack(benchmark))
                draft.replace(path)
        except OSError as error:
            raise DownloadError(
                f"Could not keep the labels in {path.parent}: {error.strerror}. "
                "Set ANNOSCORE_DATA_DIR to a folder that you can write to."
            ) from error
        return benchmark

    def fetch(self, source: Path | None = None, origin: str | None = None) -> Benchmark:
        """The benchmark from its files, which are downloaded or, given `source`, read from `source/NAME/`."""
        texts = [self._read(source, name) if source else self._download(origin, name) for name in self.files]
        return replace(getattr(upstream, self.convert)(*texts), protocol=self.protocol)

    def _read(self, source: Path, name: str) -> str:
        path = source / self.name / name
        if not path.is_file():
            raise BenchmarkError(f"{path} is missing. Its address is {self.addresses(ORIGIN)[name]}")
        if _sha256(content := path.read_bytes()) != self.files[name]:
            raise BenchmarkError(f"{path} does not have the pinned SHA-256. Get a fresh copy.")
        return content.decode()

    def _download(self, origin: str | None, name: str) -> str:
        import pooch

        url, downloader = self.addresses(origin)[name], pooch.HTTPDownloader(timeout=CONNECT_AND_READ_SECONDS)
        with tempfile.TemporaryDirectory() as scratch:
            try:
                path = pooch.retrieve(url, self.files[name], name, scratch, downloader=downloader)
            except (OSError, ValueError) as error:
                # Pooch raises ValueError for a file with another checksum.
                cause = type(error).__name__ if isinstance(error, OSError) else "not the pinned SHA-256"
                raise DownloadError(
                    f"Could not download {url} ({cause}).\nCheck the connection, or get the files elsewhere "
                    "and fetch them with --from DIR; --list prints their addresses and their places in DIR."
                ) from error
            return Path(path).read_bytes().decode()


PUBLIC_BENCHMARKS = {
    name: PublicBenchmark(name, **pinned)
    for name, pinned in tomllib.loads(Path(__file__).with_suffix(".toml").read_text()).items()
}


def named(source: str | os.PathLike[str]) -> PublicBenchmark | None:
    """The public benchmark that `source` names, unless it is also the path of a benchmark on the disk.

    A folder of images is often named after its dataset, and does not count as a benchmark.
    """
    path = Path(source)
    return None if path.is_file() or (path / stored.TEST).exists() else PUBLIC_BENCHMARKS.get(str(source))


def cache_folder() -> Path:
    return Path(os.environ.get("ANNOSCORE_DATA_DIR") or user_cache_path("annoscore")).expanduser()


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
