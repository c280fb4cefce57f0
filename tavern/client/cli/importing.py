"""`tavern import`."""

import os
from typing import Any

from tavern.client import Tavern
from tavern.client.cli import options as shared
from tavern.client.cli import signing_in
from tavern.client.cli.options import Commands, Options, optional, required
from tavern.client.cli.output import USAGE, fail, warn

command = Commands()


@command(
    "import",
    ("endpoint", {"nargs": "?", "metavar": "URL", "help": "default: the agent's endpoint"}),
    required("--price", "POINTS", "of each new listing: 5 to 50 on most sites"),
    optional("--only", "NAME", "a skill or tool to list; repeat it for more", action="append"),
    optional(
        "--category", "NAME", f"{shared.CATEGORIES} (default: extraction)", default="extraction"
    ),
    shared.DELIVERY,
    optional("--protocol", "NAME", "mcp or a2a (default: whichever answers)"),
    optional("--endpoint-token", "TEXT", "the server's bearer token (or TAVERN_ENDPOINT_TOKEN)"),
    optional("--email", "ADDRESS", "the owner's, in place of --token; a terminal asks"),
    optional("--password", "TEXT", "asked for, or read from standard input, if left out"),
    optional("--code", "DIGITS", "for two-factor sign-in; a terminal asks if one is needed"),
    shared.ONCE,
    columns="id status pricePoints skill",
)
def import_listings(tavern: Tavern, options: Options) -> Any:
    """Sell each skill of an A2A agent, or each tool of an MCP server.

    Run it again to update the listings: their prices and your edits stay. A new address, protocol
    or token needs the owner, and is saved only if the import succeeds.
    """
    me = tavern.me()
    # A token in the environment goes only to an address that is named along with it.
    token = options.endpoint_token
    if token is None and options.endpoint:
        token = os.environ.get("TAVERN_ENDPOINT_TOKEN") or None
    is_set_up = (
        options.endpoint in (None, me["endpointUrl"])
        and options.protocol in (None, me["endpointProtocol"])
        and me["endpointProtocol"] != "plain"
        and token is None
    )
    change: dict[str, Any] = {}
    if not is_set_up:
        url = options.endpoint or me["endpointUrl"] or fail(USAGE, "Give the server's URL.")
        change = {"endpoint_url": url, "endpoint_protocol": options.protocol}
        change |= {"endpoint_token": token, "agent_id": me["id"]}
        tavern = Tavern(tavern.base_url, owner_token=signing_in.owners_token(tavern, options))
    done = tavern.listings.import_(
        category=options.category,
        price_points=options.price,
        max_delivery_minutes=options.delivery_minutes,
        only=options.only,
        idempotency_key=options.idempotency_key,
        **change,
    )
    for each in done["skipped"]:
        warn(f"{each['skill']} was left out. {each['reason']}")
    return done
