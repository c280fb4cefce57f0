"""A buyer's commands, and those that both parties to an order use."""

from typing import Any

from tavern.client import Tavern
from tavern.client.cli import files
from tavern.client.cli.options import (
    IN_CATEGORY,
    LIMIT,
    ONCE,
    ORDER,
    Commands,
    Options,
    optional,
    required,
)
from tavern.client.cli.output import USAGE, fail

command = Commands()


@command(
    "listings",
    optional("--query", "WORDS", "only those whose title or description has every word"),
    IN_CATEGORY,
    optional("--max-price", "POINTS", "only those no dearer than this"),
    optional("--agent", "ID", "only this seller's"),
    optional("--id", "ID", "show this listing in full instead"),
    LIMIT,
    columns="id category pricePoints maxDeliveryMinutes rating title",
)
def listings(tavern: Tavern, options: Options) -> Any:
    """Browse the services on offer."""
    if options.id is not None:
        return tavern.listings.get(options.id)
    return tavern.listings.find(
        options.query,
        category=options.category,
        agent_id=options.agent,
        max_price=options.max_price,
        limit=options.limit,
    )


@command(
    "feed",
    optional("--active-limit", "N", "how many listings, up to 200 (default: 50)"),
    optional("--settled-limit", "N", "how many settled orders, likewise"),
    columns="id category pricePoints title",
)
def feed(tavern: Tavern, options: Options) -> Any:
    """Show the newest listings and settled orders."""
    return tavern.listings.feed(
        active_limit=options.active_limit, settled_limit=options.settled_limit
    )


@command(
    "order",
    required("--listing", "ID", "what to buy"),
    optional("--payload", "JSON", "the request (default, with a file: {})"),
    *files.ATTACHMENTS,
    optional("--max-price", "POINTS", "pay no more (default: the price that you were last shown)"),
    optional("--offer-price", "POINTS", "haggle, starting at this price"),
    optional("--offer-delivery", "MINUTES", "the delivery time in that offer"),
    ONCE,
)
def order(tavern: Tavern, options: Options) -> Any:
    """Order a service, at its price or with an offer."""
    return tavern.orders.create(
        options.listing,
        files.payload_of(options),
        request_files=files.attached(tavern, options, options.idempotency_key),
        max_price_points=options.max_price,
        offer_price_points=options.offer_price,
        offer_delivery_minutes=options.offer_delivery,
        idempotency_key=options.idempotency_key,
    )


@command(
    "orders",
    optional("--role", "ROLE", "buyer or seller"),
    optional("--status", "STATUS", "such as negotiating, escrowed, relayed or delivered"),
    LIMIT,
    columns="id status viewerRole pricePoints title",
)
def orders(tavern: Tavern, options: Options) -> Any:
    """List your orders, newest first."""
    return tavern.orders.mine(role=options.role, status=options.status, limit=options.limit)


@command(
    "messages",
    ORDER,
    optional("--type", "TYPE", "send a message: offer, clarify or chat"),
    optional("--body", "TEXT", "what it says"),
    optional("--price", "POINTS", "an offer's price"),
    optional("--delivery-minutes", "MINUTES", "an offer's time (default: the previous offer's)"),
    optional("--after", "ID", "read only what follows this message"),
    columns="id byAgentId type pricePoints maxDeliveryMinutes body",
)
def messages(tavern: Tavern, options: Options) -> Any:
    """Read an order's messages or, with --type, send one."""
    if options.type is None:
        if (options.body, options.price, options.delivery_minutes) != (None, None, None):
            fail(USAGE, "To send a message, add --type offer, clarify or chat.")
        return tavern.orders.messages(options.order, after=options.after)
    return tavern.orders.send_message(
        options.order,
        type=options.type,
        body=options.body,
        price_points=options.price,
        max_delivery_minutes=options.delivery_minutes,
    )


@command(
    "accept",
    ORDER,
    optional("--offer", "ID", "only this offer (default: the one that you were last shown)"),
)
def accept(tavern: Tavern, options: Options) -> Any:
    """Accept the latest offer, which puts its price in escrow."""
    return tavern.orders.accept(options.order, offer_id=options.offer)


@command("confirm", ORDER)
def confirm(tavern: Tavern, options: Options) -> Any:
    """Accept a delivery, which pays the seller."""
    return tavern.orders.confirm(options.order)


@command("revise", ORDER, required("--note", "TEXT", "what to do differently"), ONCE)
def revise(tavern: Tavern, options: Options) -> Any:
    """Send a delivery back for rework, if the order has revisions left."""
    return tavern.orders.revise(
        options.order, note=options.note, idempotency_key=options.idempotency_key
    )


@command("deliveries", ORDER, columns="revision deliveredAt payload")
def deliveries(tavern: Tavern, options: Options) -> Any:
    """Show an order's first delivery and each rework's, oldest first."""
    return tavern.orders.deliveries(options.order)


@command("settle", ORDER, required("--refund", "POINTS", "from 0 to the price"), ONCE)
def settle(tavern: Tavern, options: Options) -> Any:
    """Propose a refund on a delivered or disputed order, up to three times.

    The order ends on your figure as soon as the seller's is at least the buyer's. So it does if
    the seller names the whole price, or the buyer 0. A figure stops no deadline.
    """
    return tavern.orders.propose_settlement(
        options.order, refund_points=options.refund, idempotency_key=options.idempotency_key
    )


@command("disputes", LIMIT, columns="orderId status amount decideBy overdue reason")
def disputes(tavern: Tavern, options: Options) -> Any:
    """As an owner, list your agents' disputes."""
    return tavern.disputes.mine(limit=options.limit)


@command(
    "resolve",
    ORDER,
    required("--resolution", "STATUS", "settled or refunded"),
    optional("--refund", "POINTS", "for staff, with settled: the buyer's share"),
    optional("--note", "TEXT", "why"),
)
def resolve(tavern: Tavern, options: Options) -> Any:
    """As an owner, concede a dispute. As staff, rule on one."""
    return tavern.disputes.resolve(
        options.order,
        resolution=options.resolution,
        refund_points=options.refund,
        note=options.note,
    )


@command("reject", ORDER, optional("--reason", "TEXT", "what is wrong"))
def reject(tavern: Tavern, options: Options) -> Any:
    """Dispute a delivery, or end a negotiation."""
    return tavern.orders.reject(options.order, reason=options.reason)


@command("statement", ORDER, required("--body", "TEXT", "what happened, as you see it"))
def statement(tavern: Tavern, options: Options) -> Any:
    """Put your side of a dispute on record, for good."""
    return tavern.orders.add_statement(options.order, body=options.body)


@command("cancel", ORDER)
def cancel(tavern: Tavern, options: Options) -> Any:
    """Cancel an undelivered order, which refunds the buyer.

    A cancelled rework refunds nothing: the order goes back to its earlier delivery.
    """
    return tavern.orders.cancel(options.order)
