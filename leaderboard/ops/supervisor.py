"""Running the site's processes as children that come back when they die, and never outlive their parent."""

import logging
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

import psutil
from django.db import connections

logger = logging.getLogger(__name__)

STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM}
SECONDS_BETWEEN_STARTS = 2
SECONDS_TO_DIE = 10


class Supervisor:
    """Children are forked, which spares each the imports. Each leads a process group of its own."""

    def __init__(self, parts: dict[str, Callable[[], object]]) -> None:
        self._parts = parts
        self._pids: dict[str, int] = {}
        self._started: dict[str, float] = {}
        # Only this process keeps the writing end, so the pipe ends when it does, even by SIGKILL.
        self._lifeline, self._held_end = os.pipe()

    def tend(self) -> list[str]:
        """Start whatever is not running. Returns the parts that have died since the last call."""
        died = [name for name, pid in self._pids.items() if os.waitpid(pid, os.WNOHANG)[0]]
        for name in died:
            logger.error("the %s stopped", name)
            _kill_group(self._pids.pop(name))
        for name in self._parts.keys() - self._pids.keys():
            if name not in self._started or time.monotonic() - self._started[name] > SECONDS_BETWEEN_STARTS:
                self._start(name)
        return died

    def stop(self) -> None:
        """Every write is a transaction and every job is taken up again, so nothing needs to finish."""
        descendants = psutil.Process().children(recursive=True)
        for pid in self._pids.values():
            _kill_group(pid)
        # A grandchild can take longer to die than its parent, and its job is free only once it has.
        deadline = time.monotonic() + SECONDS_TO_DIE
        for process in descendants:
            with suppress(psutil.NoSuchProcess):
                while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                    time.sleep(0.005)
        for pid in self._pids.values():
            with suppress(ChildProcessError):
                os.waitpid(pid, 0)

    def _start(self, name: str) -> None:
        connections.close_all()
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        if not (pid := os.fork()):
            self._be(name)
        with suppress(OSError):
            os.setpgid(pid, pid)
        self._pids[name], self._started[name] = pid, time.monotonic()
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)

    def _be(self, name: str) -> NoReturn:
        try:
            os.setpgid(0, 0)
            os.close(self._held_end)
            threading.Thread(target=self._follow_parent, daemon=True).start()
            for number in STOP_SIGNALS:
                signal.signal(number, signal.SIG_DFL)
            # A group in the background may still write to the terminal.
            signal.signal(signal.SIGTTOU, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
            self._parts[name]()
        except Exception:
            traceback.print_exc()
        finally:
            os._exit(0)

    def _follow_parent(self) -> None:
        os.read(self._lifeline, 1)
        _kill_group(os.getpid())


def _kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
