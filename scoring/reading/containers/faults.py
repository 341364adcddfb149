"""Whose fault an exception is: the file's, or ours."""

import csv
import errno
import struct
import traceback
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from ...errors import InputError

# These parsers are written in C, so they leave no frame in a traceback.
_PARSER_ERRORS = (csv.Error, struct.error, zlib.error)
# Parsers raise OSError too: without a number, or for a seek to an impossible place.
_PARSER_ERROR_NUMBERS = (None, errno.EINVAL, errno.EOVERFLOW)


class Damaged(Exception):
    """Raised by our own checks of a file's structure."""


@contextmanager
def refusing_damage(container: str, parsers: tuple[str, ...]) -> Iterator[None]:
    """Refuse the file if a library that parses it gives up. `parsers` are the names of their modules.

    An exception from anywhere else is a fault of ours or of the machine, and passes through.
    """
    try:
        yield
    except (InputError, MemoryError, ImportError):
        raise
    except Exception as error:
        modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__))
        in_parser = isinstance(error, (Damaged, *_PARSER_ERRORS)) or any(
            module.startswith(parsers) for module in modules
        )
        if not in_parser or (isinstance(error, OSError) and error.errno not in _PARSER_ERROR_NUMBERS):
            raise
        message = f"The file starts as {container}, but is damaged or cut off. Save or copy it again."
        raise InputError(message) from error
