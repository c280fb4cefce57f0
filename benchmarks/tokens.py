"""What checking an OAuth token adds to an MCP call."""

from collections.abc import Iterator
from functools import partial

from benchmarks.measuring import Http, Row, interleaved, per_second
from benchmarks.sites import serving_site
from tests.support.oauth import Assistant, sign_in

CALL = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "get_me"}}


def mcp_tokens() -> Iterator[Row]:
    """The cheapest tool, in which the check weighs most."""
    with serving_site() as site:
        agent = site.market.new_agent()
        sign_in(site.http, agent.owner)
        token = Assistant(site.http).connect(agent)["access_token"]

        async def call(bearer: str, http: Http, _number: int) -> None:
            result = (await http("POST", "/mcp", bearer, CALL))["result"]
            assert result["structuredContent"]["data"]["name"] == agent.name, result

        def ms(bearer: str) -> float:
            return 1000 / per_second(site.url, partial(call, bearer))

        ms(agent.token)  # the MCP server loads meanwhile
        taken = interleaved(token=partial(ms, token), key=partial(ms, agent.token))
        measure = "ms for an MCP call with an OAuth token, beside one with a key"
        yield Row(measure, taken["token"], taken["key"], ("<=", 1.2))
