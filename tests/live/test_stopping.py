import signal
import subprocess

import pytest

from tests.support.live import PATIENCE_SECONDS, is_listening, wait_until
from tests.support.live_endpoint import held
from tests.support.live_polls import park
from tests.support.trading import RESULT, buy


@pytest.fixture
def calling(own_site, endpoint):
    """(site, endpoint, trade) with the call for the trade under way."""
    own_site.start()
    hook = endpoint(held)
    trade = buy(own_site.market.new_agent(), own_site.market.new_agent(endpointUrl=hook.url))
    hook.wait_for_calls()
    return own_site, hook, trade


def assert_keeps_running(process):
    with pytest.raises(subprocess.TimeoutExpired):
        process.wait(timeout=2)


def test_sigterm_releases_polls_and_lets_a_call_finish(calling):
    site, hook, trade = calling
    poll = park(site, trade.buyer)
    processes = {site.web, site.worker}

    for process in processes:
        process.terminate()

    assert not poll.is_unanswered(after_seconds=15)  # it asked to wait for 25
    assert poll.answer() == (204, None)
    assert_keeps_running(site.worker)
    hook.released.set()
    for process in processes:
        assert process.wait(PATIENCE_SECONDS) in (0, -signal.SIGTERM)
        assert "Traceback" not in process.output
    assert site.web.output == f"Reef Tavern is starting on {site.url}\n"
    site.start_web()
    assert trade.order["deliveryPayload"] == RESULT
    assert len(hook.calls) == 1


def test_a_second_signal_does_not_wait_for_the_call(calling):
    site, _, _ = calling
    for process in {site.web, site.worker}:
        process.send_signal(signal.SIGINT)
    wait_until(lambda: not is_listening(site.port), "the port to close")
    assert_keeps_running(site.worker)

    site.worker.terminate()

    assert site.worker.wait(PATIENCE_SECONDS) == 143  # the call could have lasted 300 s
