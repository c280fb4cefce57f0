"""Long-polls on bare sockets, so that a test can hold hundreds, or hang up."""

import json
import select
from http.client import HTTPConnection

from tests.support.live import PATIENCE_SECONDS


class Poll(HTTPConnection):
    def __init__(self, site, client, path="/v1/queue/next"):
        super().__init__("127.0.0.1", site.port, timeout=PATIENCE_SECONDS)
        self.request("GET", path, headers={"Authorization": f"Bearer {client.token}"})

    def is_unanswered(self, after_seconds=0):
        readable, _, _ = select.select([self.sock], [], [], after_seconds)
        return not readable

    def answer(self):
        """(status, body)"""
        response = self.getresponse()
        content = response.read()
        self.close()
        return response.status, json.loads(content) if content else None


def park(site, client, path="/v1/queue/next"):
    """A poll that the server has had time to look at, and has not answered."""
    poll = Poll(site, client, path)
    site.http.get("/healthz")
    assert poll.is_unanswered(after_seconds=0.5)
    return poll
