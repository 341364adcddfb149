"""A zip with one real file in it."""

import zipfile
from typing import IO

from ...errors import PredictionError
from ..expected import Expected
from ..wording import quote, some
from ..zips import is_zip, real_members
from .refused import PICKLE
from .spool import spool

NAME = "a zip"


def matches(head: bytes, file: IO[bytes]) -> bool:
    return is_zip(head)


def read(file: IO[bytes], expected: Expected) -> IO[bytes]:
    with zipfile.ZipFile(file) as archive:
        members = real_members(archive)
        names = [member.filename for member in members]
        if any(name.endswith("/data.pkl") for name in names):
            raise PredictionError(PICKLE)
        if "content.xml" in names or "Index/Document.iwa" in names:
            raise PredictionError("This kind of spreadsheet cannot be read. Save it as CSV or as .xlsx.")
        if len(members) != 1:
            held = f"several files: {some(map(quote, names), len(names))}" if names else "no file"
            raise PredictionError(f"The zip holds {held}. Pack the prediction file alone.")
        if members[0].flag_bits & 1:
            raise PredictionError("The zip has a password. Pack the file without one.")
        expected.limits.check_bytes(members[0].file_size, "Unpacked, the file")
        try:
            with archive.open(members[0]) as stream:
                return spool(stream, expected.limits)
        except NotImplementedError:
            raise PredictionError("The zip uses a rare compression method. Use gzip instead.") from None
