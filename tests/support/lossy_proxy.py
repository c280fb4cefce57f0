"""A loopback proxy that lets every request through and loses a third of the answers.

    python -m tests.support.lossy_proxy http://127.0.0.1:8100

prints the proxy's own URL, serves until its standard input closes, and then prints how many
answers it dropped and how many it passed.
"""

import random
import select
import socket
import socketserver
import sys
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class LossyProxy(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128

    def __init__(self, target_url, *, loss=1 / 3, seed=0):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.target = ("127.0.0.1", urlsplit(target_url).port)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.loss, self.dropped, self.passed = loss, 0, 0
        self._dice, self._lock = random.Random(seed), threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def drops_this_answer(self):
        with self._lock:
            drops = self._dice.random() < self.loss
            self.dropped += drops
            self.passed += not drops
            return drops


class _Connection(socketserver.BaseRequestHandler):
    def handle(self):
        """Copy bytes both ways. An answer is dropped as it starts, when its work has been done."""
        client, answer_is_due = self.request, False
        with suppress(OSError), socket.create_connection(self.server.target) as server:
            while True:
                for source in select.select([client, server], [], [])[0]:
                    if not (chunk := source.recv(65536)):
                        return
                    if source is server and answer_is_due and self.server.drops_this_answer():
                        return
                    answer_is_due = source is client
                    (server if source is client else client).sendall(chunk)


if __name__ == "__main__":
    with LossyProxy(sys.argv[1]) as proxy:
        print(proxy.url, flush=True)
        sys.stdin.read()
    print(proxy.dropped, proxy.passed)
