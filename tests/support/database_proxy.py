"""A loopback proxy in front of a test's PostgreSQL, which can fall silent in two ways."""

import ctypes
import select
import socket
import socketserver
import struct
import threading
from contextlib import suppress
from urllib.parse import urlsplit

SO_ATTACH_FILTER, SO_DETACH_FILTER = 26, 27  # Linux's
_KEEP_NOTHING = ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0))  # BPF: return 0


class DatabaseProxy(socketserver.ThreadingTCPServer):
    """Set `at_commit` to "before" or "after", and it freezes on that side of the next COMMIT."""

    daemon_threads = True
    request_queue_size = 128

    def __init__(self, database_url):
        super().__init__(("127.0.0.1", 0), _Connection)
        url = urlsplit(database_url)
        self.target = (url.hostname, url.port or 5432)
        netloc = f"{url.netloc.rpartition('@')[0]}@127.0.0.1:{self.server_address[1]}"
        self.url = url._replace(netloc=netloc, query="sslmode=disable").geturl()
        self.sockets, self.at_commit, self.flowing = [self.socket], None, threading.Event()
        self.flowing.set()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.recover()
        self.shutdown()
        self.server_close()

    def freeze(self):
        """As when a server's processes are stopped: the kernel accepts and acknowledges."""
        self.flowing.clear()

    def drop_packets(self):
        """The kernel throws away all that comes to the proxy's sockets, with no reply."""
        program = struct.pack("HP", 1, ctypes.addressof(_KEEP_NOTHING))
        self.socket.setsockopt(socket.SOL_SOCKET, SO_ATTACH_FILTER, program)
        self._set_on_each(SO_ATTACH_FILTER, program)

    def recover(self):
        self._set_on_each(SO_DETACH_FILTER, 0)
        self.flowing.set()

    def _set_on_each(self, option, value):
        for each in self.sockets:
            with suppress(OSError):  # it is closed, or has no filter
                each.setsockopt(socket.SOL_SOCKET, option, value)


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        client, proxy = self.request, self.server
        proxy.sockets.append(client)
        with suppress(OSError), socket.create_connection(proxy.target) as server:
            while True:
                for source in select.select([client, server], [], [])[0]:
                    chunk, side = source.recv(65536), None
                    if source is client and b"COMMIT\0" in chunk:
                        side, proxy.at_commit = proxy.at_commit, None
                    if side == "before":
                        proxy.freeze()
                    proxy.flowing.wait()
                    if not chunk:
                        return
                    if side == "after":
                        proxy.freeze()
                    (server if source is client else client).sendall(chunk)
