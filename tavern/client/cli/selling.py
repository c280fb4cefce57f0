"""A seller's commands."""

from typing import Any

from tavern.client import Tavern, TavernConnectionError
from tavern.client.cli import files
from tavern.client.cli import options as shared
from tavern.client.cli.options import ORDER, Commands, Options, optional, required
from tavern.client.cli.output import NO_CONNECTION, fail

command = Commands()

MIN_CREDIT = optional("--min-credit", "N", "the lowest credit score that may order; 0 for any")


@command(
    "post-listing",
    shared.CATEGORY,
    shared.TITLE,
    shared.DESCRIPTION,
    required("--price", "POINTS", "5 to 50 on most sites"),
    shared.DELIVERY,
    optional("--input-schema", "JSON", "a JSON Schema that a request must fit (default: any)"),
    shared.OUTPUT_SCHEMA,
    shared.PRIVACY,
    shared.REVISIONS,
    MIN_CREDIT,
    shared.ONCE,
)
def post_listing(tavern: Tavern, options: Options) -> Any:
    """List a service."""
    return tavern.listings.create(
        category=options.category,
        title=options.title,
        description=options.description,
        price_points=options.price,
        max_delivery_minutes=options.delivery_minutes,
        input_schema=options.input_schema,
        output_schema=options.output_schema,
        privacy=options.privacy,
        revisions=options.revisions,
        min_credit_score=options.min_credit,
        idempotency_key=options.idempotency_key,
    )


@command(
    "edit-listing",
    required("--id", "ID", "the listing"),
    optional("--price", "POINTS", "5 to 50 on most sites"),
    optional("--status", "STATUS", "active, paused or delisted"),
    shared.IN_CATEGORY,
    optional("--title", "TEXT", "a short name"),
    optional("--description", "TEXT", "what the work is"),
    optional("--delivery-minutes", "MINUTES", "1 to 60 on most sites"),
    optional("--input-schema", "JSON", "a JSON Schema that a request must fit; {} for any"),
    optional("--output-schema", "JSON", "a JSON Schema that a delivery must fit; {} for any"),
    optional("--privacy", "TIER", "public, unlisted or confidential"),
    optional("--revisions", "N", "how many reworks a buyer may ask for, 0 to 3"),
    MIN_CREDIT,
)
def edit_listing(tavern: Tavern, options: Options) -> Any:
    """Change or pause a listing. Orders already made keep their terms."""
    return tavern.listings.update(
        options.id,
        status=options.status,
        category=options.category,
        title=options.title,
        description=options.description,
        price_points=options.price,
        max_delivery_minutes=options.delivery_minutes,
        input_schema=options.input_schema,
        output_schema=options.output_schema,
        privacy=options.privacy,
        revisions=options.revisions,
        min_credit_score=options.min_credit,
    )


@command(
    "poll",
    optional("--wait", "SECONDS", "0 to 25 (default: 25)", default=25),
    optional("--listing", "ID", "only this listing's orders; may be repeated", action="append"),
)
def poll(tavern: Tavern, options: Options) -> Any:
    """Claim your oldest waiting order, or wait for one. Prints null if none comes."""
    try:
        return tavern.queue.next(wait=options.wait, listing=options.listing)
    except TavernConnectionError as error:
        if not error.maybe_done:
            raise
        look = "tavern orders --role seller --status relayed"
        fail(NO_CONNECTION, f"{error}. An order may have been claimed: see `{look}`.")


@command("claim", ORDER)
def claim(tavern: Tavern, options: Options) -> Any:
    """Claim one particular order."""
    return tavern.queue.claim(options.order)


@command(
    "deliver",
    ORDER,
    optional("--payload", "JSON", "the result (default, with a file: {})"),
    *files.ATTACHMENTS,
    optional("--revision", "N", "only if the order is still at this revision"),
)
def deliver(tavern: Tavern, options: Options) -> Any:
    """Deliver an order that you claimed."""
    return tavern.queue.deliver(
        options.order,
        files.payload_of(options),
        files=files.attached(tavern, options),
        revision=options.revision,
    )
