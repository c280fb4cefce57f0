"""A signed-in person who fills in forms, and sends each until it is answered."""

import re
from html import unescape
from urllib.parse import urlencode

import httpx

from tests.faults.client import Stuck, twice
from tests.support.furnishing import sign_in


class Browser:
    def __init__(self, client, owner):
        with httpx.Client(base_url=client.url, trust_env=False, timeout=60) as http:
            cookies = sign_in(http, owner.email).cookies
        self.client = client
        self._headers = {
            "Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items()),
            "Content-Type": "application/x-www-form-urlencoded",
        }

    async def submit(self, path, *marks, **typed):
        """Open the page, and double-click the button of the form whose HTML holds `marks`."""
        page = await self.client.insist(None, "GET", path, headers=self._headers)
        forms = re.findall("<form.*?</form>", page.body["bytes"].decode(), re.DOTALL)
        form = next((each for each in forms if all(mark in each for mark in marks)), None)
        if form is None:
            raise Stuck(f"{path} has no form with {marks}")
        hidden = re.findall(r'<input type="hidden" name="(\w+)" value="(.*?)"', form)
        body = urlencode({name: unescape(value) for name, value in hidden} | typed).encode()
        replies = await twice(lambda: self.client.insist(None, "POST", path, body, self._headers))
        if (statuses := [each.status for each in replies]) != [302, 302]:
            raise Stuck(f"the form with {marks} at {path} was shown again: {statuses}")
        self.client.counts["forms sent"] += 1
