import pytest

from tests.support.api import fresh_name
from tests.support.live import order_when, running_site, wait_until
from tests.support.sellers import script
from tests.support.trading import buy


@pytest.mark.slow
def test_a_task_at_work_through_a_sigkill_is_asked_once_and_delivered_once(tmp_path, a2a_agent):
    gate = fresh_name("gate")
    payload = script({"gate": gate, "artifacts": [[{"text": "done"}]]})
    # A poll that the crash cuts short is leased for as long as the time-out.
    settings = {"TAVERN_SWEEP_INTERVAL": 0.5, "TAVERN_RELAY_TIMEOUT": 10, "web_processes": 1}
    with running_site(tmp_path, **settings) as site:
        seller = site.market.new_agent(endpointUrl=a2a_agent.url, endpointProtocol="a2a")
        trade = buy(site.market.new_agent(), seller, requestPayload=payload)
        wait_until(lambda: [each["path"] for each in a2a_agent.noted("request")].count("/rpc") > 1)

        site.crash()
        a2a_agent.open(gate)
        site.start()

        assert order_when(trade, "delivered", "failed")["deliveryPayload"] == "done"
        assert [event["type"] for event in trade.events].count("delivered") == 1
        assert len(a2a_agent.noted("message")) == 1
