"""A real HTTP server that plays a seller from a script."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.live import wait_until
from tests.support.trading import RESULT


class Call(BaseHTTPRequestHandler):
    """One request, with its `headers` and `body`, and the means to answer it."""

    def do_POST(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with suppress(ConnectionError):  # the platform hangs up on answers that it will not take
            self.server.take(self)(self)

    do_GET = do_POST

    def begin(self, status=200, headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


def reply(body=RESULT, status=200, headers=None):
    """A step that answers with bytes, or with a value as JSON."""
    content = body if isinstance(body, bytes) else json.dumps(body).encode()

    def step(call):
        call.begin(status, {"Content-Length": len(content)} | (headers or {}))
        call.wfile.write(content)

    return step


def held(call):
    """A step that answers only once the endpoint is released."""
    call.server.released.wait()
    reply()(call)


class Endpoint(ThreadingHTTPServer):
    """Answers each call with the script's next step, a function of the call. The last repeats."""

    request_queue_size = 128

    def __init__(self, *script, port=0):
        super().__init__(("127.0.0.1", port), Call)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.script = script or [reply()]
        self.calls = []
        self.released = threading.Event()
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()

    def take(self, call):
        with self._lock:
            self.calls.append(call)
            return self.script[min(len(self.calls), len(self.script)) - 1]

    def wait_for_calls(self, count=1):
        wait_until(lambda: len(self.calls) >= count, f"{count} call(s) to the endpoint")
