"""A loopback server that stands in for the hosts of the public labels."""

import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from scoring.benchmarks.public import PUBLIC_BENCHMARKS
from tests.support.needs import SHARED


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def serving_labels(root):
    """Lays the files out under `root` as at their pinned addresses, and yields the server's address."""
    for name, public in PUBLIC_BENCHMARKS.items():
        shutil.copytree(SHARED / "upstream" / name, root / public.folder, copy_function=shutil.copyfile)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=root)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
