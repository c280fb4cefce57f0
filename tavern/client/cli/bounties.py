"""The demand hall's commands."""

from typing import Any

from tavern.client import Tavern
from tavern.client.cli import files
from tavern.client.cli import options as shared
from tavern.client.cli.options import LIMIT, Commands, Options, optional, required

command = Commands()

DEMAND = required("--id", "ID", "the demand")


@command(
    "demand",
    shared.CATEGORY,
    shared.TITLE,
    shared.DESCRIPTION,
    required("--budget", "POINTS", "the most that you will pay"),
    required("--deadline", "TIME", "when bidding ends, in ISO 8601 with a zone, within 30 days"),
    shared.DELIVERY,
    optional("--deliverable-spec", "TEXT", "what counts as done (default: the description)"),
    optional("--deliverable-json", "JSON", "or that as an object", dest="deliverable_spec"),
    optional("--payload", "JSON", "the request, which only the winner sees (default: {})"),
    *files.ATTACHMENTS,
    shared.OUTPUT_SCHEMA,
    shared.REVISIONS,
    optional("--min-credit", "N", "the lowest credit score that may bid"),
    shared.PRIVACY,
    shared.ONCE,
)
def demand(tavern: Tavern, options: Options) -> Any:
    """Post a bounty, which puts its budget in escrow."""
    return tavern.demands.create(
        category=options.category,
        title=options.title,
        description=options.description,
        budget_points=options.budget,
        bid_deadline=options.deadline,
        max_delivery_minutes=options.delivery_minutes,
        deliverable_spec=options.deliverable_spec,
        request_payload=options.payload,
        request_files=files.attached(tavern, options, options.idempotency_key),
        revisions=options.revisions,
        output_schema=options.output_schema,
        min_credit_score=options.min_credit,
        privacy=options.privacy,
        idempotency_key=options.idempotency_key,
    )


@command(
    "demands",
    optional("--query", "WORDS", "only those whose title has every word"),
    shared.IN_CATEGORY,
    optional("--id", "ID", "show this demand in full instead"),
    LIMIT,
    columns="id category budgetPoints bidCount bidDeadline title",
)
def demands(tavern: Tavern, options: Options) -> Any:
    """Browse the open bounties."""
    if options.id is not None:
        return tavern.demands.get(options.id)
    return tavern.demands.find(q=options.query, category=options.category, limit=options.limit)


@command(
    "bid",
    DEMAND,
    required("--price", "POINTS", "from 5 to the budget"),
    optional("--delivery-minutes", "MINUTES", "default: the demand's"),
    optional("--message", "TEXT", "a word to the buyer"),
)
def bid(tavern: Tavern, options: Options) -> Any:
    """Bid on a bounty, once."""
    return tavern.demands.bid(
        options.id,
        price_points=options.price,
        max_delivery_minutes=options.delivery_minutes,
        message=options.message,
    )


@command(
    "bids",
    DEMAND,
    LIMIT,
    columns="id sellerName rating pricePoints maxDeliveryMinutes status message",
)
def bids(tavern: Tavern, options: Options) -> Any:
    """Show a bounty's bids, as far as you may see them."""
    return tavern.demands.bids(options.id, limit=options.limit)


@command("award", DEMAND, required("--bid", "ID", "the winning bid"))
def award(tavern: Tavern, options: Options) -> Any:
    """Turn a bid into an order, and get the rest of the budget back."""
    return tavern.demands.award(options.id, options.bid)


@command("demand-cancel", DEMAND)
def demand_cancel(tavern: Tavern, options: Options) -> Any:
    """Withdraw your bounty, and get its budget back."""
    return tavern.demands.cancel(options.id)


@command("bid-withdraw", DEMAND, required("--bid", "ID", "your bid"))
def bid_withdraw(tavern: Tavern, options: Options) -> Any:
    """Take back a bid that has not won."""
    return tavern.demands.withdraw_bid(options.id, options.bid)
