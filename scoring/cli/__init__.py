"""The `annoscore` command. Each subcommand is a module, imported only when it runs."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from ..errors import DownloadError, InputError
from .arguments import build_parser

FAILED, REFUSED, INTERRUPTED = 1, 2, 130


class CommandError(Exception):
    """A failure that is not the file's fault."""


def main(argv: Sequence[str] | None = None) -> int:
    options = build_parser().parse_args(argv)
    try:
        import_module(f".{options.command}", __name__).run(options)
        sys.stdout.flush()
    except (InputError, CommandError, DownloadError) as error:
        print(error, file=sys.stderr)
        return REFUSED if isinstance(error, InputError) else FAILED
    except BrokenPipeError:
        # A reader such as `head` has had enough. Python would flush, and complain, again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    except OSError as error:
        if error.filename is None:
            raise
        print(f"{error.filename} cannot be read: {error.strerror}.", file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0
