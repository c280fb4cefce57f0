"""An authenticator app, written from RFC 6238 rather than with the product's code."""

import hmac
import re
from base64 import b32decode

from django.utils import timezone

from tests.support.api import PASSWORD


def totp(secret, steps_ahead=0):
    step = int(timezone.now().timestamp()) // 30 + steps_ahead
    digest = hmac.digest(b32decode(secret), step.to_bytes(8), "sha1")
    start = digest[-1] & 15
    return f"{(int.from_bytes(digest[start : start + 4]) & 0x7FFFFFFF) % 10**6:06}"


class Phone:
    """Turns two-factor on in `visitor`'s session. It moves `clock` on for each new code."""

    def __init__(self, visitor, clock):
        self.visitor, self.clock = visitor, clock
        page = visitor.open("/accounts/2fa/totp/activate/")
        if page.path == "/accounts/reauthenticate/":
            page = page.press("Go on", password=PASSWORD)
        (self.secret,) = page.copyable
        done = page.press("Turn it on", code=totp(self.secret))
        self.recovery_codes = re.findall(r"\d{8}", done.copyable[0])

    def code(self):
        self.clock.advance(seconds=30)
        return totp(self.secret)

    def wrong_code(self):
        near = {totp(self.secret, ahead) for ahead in (-1, 0, 1)}
        return next(code for code in (digit * 6 for digit in "0123") if code not in near)
