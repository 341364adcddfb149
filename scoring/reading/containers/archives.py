"""What may be wrapped around a file: gzip, bzip2, xz, zip and tar."""

import importlib
import os
import re
import tarfile
import zipfile
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from ...errors import InputError
from ..limits import MAX_WRAPPERS, Limits
from ..wording import PICKLE
from .faults import Damaged, refusing_damage

CHUNK_BYTES = 1 << 20
_IN_MEMORY_BYTES = 16 << 20
_SIGNATURES = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<bz2>BZh\d1AY)|(?P<lzma>\xfd7zXZ)|(?P<zip>PK\x03\x04|PK\x05\x06)"
    rb"|(?P<tar>.{257}ustar(\x0000|  \0))",
    re.DOTALL,
)
_NAMES = {"zip": "a zip", "tar": "a tar archive"}
_PARSERS = ("gzip", "bz2", "lzma", "zipfile", "tarfile")
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
_LITTER = {"__macosx", "thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Member:
    """A file in an archive or a folder."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]


def unwrap(file: IO[bytes], limits: Limits, files: ExitStack) -> tuple[IO[bytes] | list[Member], list[str]]:
    """The one file, or the several, inside all wrappers; and the wrappers' names from the inside out."""
    if not file.seekable():
        file = files.enter_context(spool(chunks_of(file), limits))
    limits.check_bytes(file.seek(0, os.SEEK_END))
    wrappers: list[str] = []
    while (signature := _SIGNATURES.match(head_of(file))) and (kind := signature.lastgroup):
        name = _NAMES.get(kind, "a compressed file")
        with refusing_damage(name, _PARSERS):
            if kind == "zip" and _is_a_format(zip_names(file)):
                break
            members = _members(kind, name, file, limits, files)
        if len(wrappers) == MAX_WRAPPERS:
            raise InputError("The file is packed too many times over. Pack it once, or not at all.")
        wrappers.insert(0, name)
        if not members:
            raise InputError("The archive holds no file.")
        limits.check_bytes(sum(member.size for member in members), "Unpacked, the file")
        if len(members) > 1:
            return members, wrappers
        file = files.enter_context(members[0].open())
    return file, wrappers


def _is_a_format(names: list[str]) -> bool:
    """Workbooks and .npz files are zips too."""
    if any(name.endswith("/data.pkl") for name in names):
        raise InputError(PICKLE)
    if "content.xml" in names or "Index/Document.iwa" in names:
        raise InputError("This kind of spreadsheet cannot be read. Save it as CSV or as .xlsx.")
    return "xl/workbook.xml" in names or (bool(names) and all(name.endswith(".npy") for name in names))


def _members(kind: str, wrapper: str, file: IO[bytes], limits: Limits, files: ExitStack) -> list[Member]:
    def member(name: str, size: int, open_stream: Callable[[], Any]) -> Member:
        def unpack() -> IO[bytes]:
            with refusing_damage(wrapper, _PARSERS), open_stream() as stream:
                return spool(chunks_of(stream), limits)

        return Member(name.replace("\\", "/"), size, unpack)

    file.seek(0)
    if kind == "zip":
        archive = files.enter_context(zipfile.ZipFile(file))
        infos = real_members(archive)
        if any(info.flag_bits & 1 for info in infos):
            raise InputError("The zip has a password. Pack the file without one.")
        if any(info.compress_type not in _ZIP_METHODS for info in infos):
            raise InputError("The zip uses a rare compression method. Use gzip instead.")
        return [member(info.filename, info.file_size, partial(archive.open, info)) for info in infos]
    if kind == "tar":
        tar = files.enter_context(tarfile.open(fileobj=file, mode="r:"))  # noqa: SIM115
        found = [each for each in tar if each.isfile() and not is_litter(each.name)]
        file.seek(tar.offset)
        if not file.read(1):  # tarfile takes a cut between two files for the end
            raise Damaged
        return [member(each.name, each.size, partial(tar.extractfile, each)) for each in found]
    return [member("", 0, partial(importlib.import_module(kind).open, file))]


def head_of(file: IO[bytes]) -> bytes:
    file.seek(0)
    head = file.read(4_096)
    file.seek(0)
    return head


def zip_names(file: IO[bytes]) -> list[str]:
    """The names of the real files in a zip. Any other file has none."""
    if not head_of(file).startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return []
    with zipfile.ZipFile(file) as archive:
        return [member.filename for member in real_members(archive)]


def real_members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    files = (each for each in archive.infolist() if not each.filename.endswith(("/", "\\")))
    return [each for each in files if not is_litter(each.filename)]


def is_litter(name: str) -> bool:
    """Whether a file manager or an editor left this file behind."""
    parts = PurePosixPath(name.replace("\\", "/").lower()).parts
    return any(part in _LITTER or part.startswith((".", "~$")) for part in parts if part != "..")


def chunks_of(stream: IO[bytes]) -> Iterable[bytes]:
    return iter(partial(stream.read, CHUNK_BYTES), b"")


def spool(chunks: Iterable[bytes], limits: Limits) -> IO[bytes]:
    """A temporary file of the chunks, which stops at the limit whatever size the archive declared."""
    with ExitStack() as on_failure:
        file = on_failure.enter_context(SpooledTemporaryFile(_IN_MEMORY_BYTES))
        for chunk in chunks:
            limits.check_bytes(file.tell() + len(chunk), "Unpacked, the file")
            file.write(chunk)
        on_failure.pop_all()
    file.seek(0)
    return file
