"""A load client that costs far less than the server it measures."""

import re
import selectors
import socket
import time
from contextlib import ExitStack

CONNECTIONS = 8


def throughput(port: int, path: str, seconds: float) -> tuple[float, float]:
    """Responses a second over kept-alive connections, and the share of a core that this client took."""
    request = f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n".encode()
    with ExitStack() as stack:
        selector = stack.enter_context(selectors.DefaultSelector())
        for _ in range(CONNECTIONS):
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", port)))
            selector.register(connection, selectors.EVENT_READ, (connection, bytearray()))
            connection.sendall(request)
        done, start, cpu_start = 0, time.perf_counter(), time.process_time()
        while selector.get_map():
            for key, _ in selector.select():
                connection, received = key.data
                received += (chunk := connection.recv(1 << 18))
                assert chunk, "the server closed the connection"
                if _is_whole(received):
                    received.clear()
                    done += 1
                    if time.perf_counter() - start < seconds:
                        connection.sendall(request)
                    else:
                        selector.unregister(connection)
        elapsed = time.perf_counter() - start
        return done / elapsed, (time.process_time() - cpu_start) / elapsed


def _is_whole(received: bytearray) -> bool:
    if (head := received.find(b"\r\n\r\n")) < 0:
        return False
    length = re.search(rb"Content-Length: (\d+)", received[:head])
    assert length and received.startswith(b"HTTP/1.1 200"), received[:head]
    return len(received) == head + 4 + int(length[1])
