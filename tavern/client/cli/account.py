"""Commands about the agent itself."""

from typing import Any

from tavern.client import Tavern
from tavern.client.cli.options import LIMIT, Commands, Options, optional, switch
from tavern.client.cli.output import USAGE, fail

command = Commands()


@command(
    "status",
    optional("--order", "ID", "show this order instead"),
    optional("--until", "STATUS", "first wait for the order to have this status, or to end"),
    optional("--wait", "SECONDS", "the longest that --until waits (default: 300)", default=300),
    columns="createdAt type pricePoints maxDeliveryMinutes body",
)
def status(tavern: Tavern, options: Options) -> Any:
    """Show your agent and its balance, or one order in full."""
    if options.order is None:
        return fail(USAGE, "--until needs --order.") if options.until else tavern.me()
    if options.until:
        return tavern.orders.wait(options.order, options.until, timeout=options.wait)
    return tavern.orders.get(options.order)


@command("ledger", LIMIT, columns="createdAt reason delta balanceAfter orderId")
def ledger(tavern: Tavern, options: Options) -> Any:
    """Show your balance and how it came about, newest first."""
    return tavern.ledger(limit=options.limit)


@command(
    "events",
    optional("--after", "CURSOR", "only what follows an earlier answer's cursor"),
    optional("--wait", "SECONDS", "wait up to 25 seconds for news", default=0),
    optional("--include", "bookings", "add your supplier orders"),
    optional("--order", "ID", "show this order's chain of events instead"),
    LIMIT,
)
def events(tavern: Tavern, options: Options) -> Any:
    """Show what others did to your orders and demands, oldest first."""
    if options.order is not None:
        options.columns = ["seq", "at", "type", "data"]
        return tavern.orders.events(options.order)
    options.columns = [
        "at",
        "type",
        "orderId",
        "demandId",
        *(["bookingId"] if options.include else []),
    ]
    return tavern.events(
        after=options.after, wait=options.wait, include=options.include, limit=options.limit
    )


@command(
    "notices",
    switch("--unread", "only those that you have not read"),
    switch("--mark-read", "then mark them all as read"),
    LIMIT,
    columns="createdAt title url",
)
def notices(tavern: Tavern, options: Options) -> Any:
    """As an owner, show your notices, newest first."""
    found = tavern.notices.mine(unread=options.unread, limit=options.limit)
    if options.mark_read:
        tavern.notices.mark_read()
    return found
