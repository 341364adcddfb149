"""What a zip really holds."""

import zipfile
from pathlib import PurePosixPath
from typing import IO

_LITTER = {"__macosx", "thumbs.db", "desktop.ini"}


def is_zip(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def is_litter(name: str) -> bool:
    """Whether a file manager or an editor left this file behind."""
    parts = PurePosixPath(name.replace("\\", "/").lower()).parts
    return any(part in _LITTER or part.startswith((".", "~$")) for part in parts if part != "..")


def real_members(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    return [
        each
        for each in archive.infolist()
        if not each.filename.endswith(("/", "\\")) and not is_litter(each.filename)
    ]


def member_names(head: bytes, file: IO[bytes]) -> list[str]:
    """Empty if the file is no sound zip."""
    if not is_zip(head):
        return []
    try:
        with zipfile.ZipFile(file) as archive:
            return [member.filename for member in real_members(archive)]
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return []
