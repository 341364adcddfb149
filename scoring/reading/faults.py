"""Whose fault an exception is: the input's or the machine's."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import InputError, PredictionError


@contextmanager
def blaming_the_input(message: str, refusal: type[InputError] = PredictionError) -> Iterator[None]:
    """Turn whatever a parser raises into a refusal, unless the machine is to blame."""
    try:
        yield
    except (InputError, MemoryError, ImportError):
        raise
    except Exception as error:
        # Parsers raise OSError too: without a number, or for a seek to an impossible place.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL, errno.EOVERFLOW):
            raise
        raise refusal(message) from error
