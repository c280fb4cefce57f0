from contextlib import ExitStack

import pytest

from tests.protocols.stall import Stall
from tests.support.live_endpoint import Endpoint


@pytest.fixture
def stall(committed_db, market, clock, settings, tmp_path, monkeypatch):
    monkeypatch.setattr("tavern.marketplace.delivery.calls.RETRY_PAUSES_SECONDS", (0, 0))
    settings.MEDIA_ROOT = tmp_path
    return Stall(market, clock)


@pytest.fixture
def endpoint():
    with ExitStack() as stack:
        yield lambda *script: stack.enter_context(Endpoint(*script))
