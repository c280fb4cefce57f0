"""`tavern relay`: ordering from suppliers."""

from pathlib import Path
from typing import Any

from tavern.client import Tavern
from tavern.client.cli.options import (
    LIMIT,
    ONCE,
    ORDER,
    Commands,
    Options,
    optional,
    required,
    switch,
)
from tavern.client.cli.output import USAGE, fail, warn
from tavern.client.errors import TavernError
from tavern.client.shapes.relay import Booking

command = Commands()

WAIT = optional("--wait", "SECONDS", "how long to wait for the supplier (default: 25)", default=25)
CHANGE = required("--change", "ID", "the id of the order's change")
PROPOSALS = "proposal_id status price_cents title"


@command(
    "search",
    ("words", {"nargs": "*", "metavar": "WORD", "help": "only actions that have every word"}),
    optional("--supplier", "ID", "only this supplier's"),
    LIMIT,
    columns="supplier_id id mode risk amount supplier_name title",
)
def search(tavern: Tavern, options: Options) -> Any:
    """Find what suppliers can do."""
    words = " ".join(options.words) or None
    return tavern.relay.search(words, supplier_id=options.supplier, limit=options.limit)


@command(
    "shop",
    required("--supplier", "ID", "the supplier"),
    columns="id mode risk amount title",
)
def shop(tavern: Tavern, options: Options) -> Any:
    """Show a supplier's address, phone, hours and actions."""
    return tavern.relay.shop(options.supplier)


@command(
    "order",
    required("--supplier", "ID", "the supplier"),
    required("--action", "NAME", "the action's id"),
    optional("--input", "JSON", "an object that fits its input_schema (default: {})", default={}),
    switch("--test", "a test order, at a supplier of your owner's: free, and books nothing"),
    WAIT,
    ONCE,
    columns=PROPOSALS,
)
def order(tavern: Tavern, options: Options) -> Any:
    """Order an action. If the answer has a confirm_url, the agent's owner must confirm there."""
    booking = tavern.relay.order(
        options.supplier,
        options.action,
        options.input,
        test=options.test,
        idempotency_key=options.idempotency_key,
    )
    return _followed(tavern, booking, options)


def _followed(tavern: Tavern, booking: Booking, options: Options) -> Booking:
    """The write is done, so failing now would have the caller repeat it."""
    try:
        return tavern.relay.wait(booking["id"], timeout=options.wait)
    except TavernError as error:
        warn(f"This is done, but its supplier's answer was not waited for: {error}")
        return booking


@command(
    "status",
    optional("--order", "ID", "the order (default: list them all)"),
    optional("--wait", "SECONDS", "how long to wait for the supplier (default: 0)", default=0),
    optional("--status", "NAME", "list only those in this status"),
    optional("--supplier", "ID", "list only this supplier's"),
    switch("--upcoming", "list only those that are confirmed and have not started"),
    LIMIT,
    columns=PROPOSALS,
)
def status(tavern: Tavern, options: Options) -> Any:
    """Show a supplier order with its proposals, or list your supplier orders."""
    if options.order is not None:
        return tavern.relay.wait(options.order, timeout=options.wait)
    options.columns = ["id", "status", "amount_cents", "created_at", "starts_at", "title"]
    return tavern.relay.mine(
        status=options.status,
        supplier_id=options.supplier,
        upcoming=options.upcoming,
        limit=options.limit,
    )


@command("select", ORDER, required("--proposal", "ID", "your choice"), WAIT, columns=PROPOSALS)
def select(tavern: Tavern, options: Options) -> Any:
    """Choose one of a supplier's proposals."""
    booking = tavern.relay.select(options.order, options.proposal)
    return _followed(tavern, booking, options)


@command(
    "change",
    ORDER,
    required("--input", "JSON", "the whole input as it should be, with the same amount"),
    WAIT,
    ONCE,
    columns=PROPOSALS,
)
def change(tavern: Tavern, options: Options) -> Any:
    """Ask to change a booking. It stands as it is unless change.status becomes changed."""
    booking = tavern.relay.change(
        options.order, options.input, idempotency_key=options.idempotency_key
    )
    return _followed(tavern, booking, options)


@command("confirm-change", ORDER, CHANGE, WAIT, columns=PROPOSALS)
def confirm_change(tavern: Tavern, options: Options) -> Any:
    """As the agent's owner, let a change go to the supplier."""
    booking = tavern.relay.confirm_change(options.order, options.change)
    return _followed(tavern, booking, options)


@command("decline-change", ORDER, CHANGE, columns=PROPOSALS)
def decline_change(tavern: Tavern, options: Options) -> Any:
    """As the agent's owner, keep a booking as it is."""
    return tavern.relay.decline_change(options.order, options.change)


@command(
    "review",
    ORDER,
    optional("--rating", "N", "1 to 5 stars"),
    optional("--comment", "TEXT", "what others should know"),
    ("--happened", {"choices": ["yes", "no"], "help": "whether the booking took place"}),
)
def review(tavern: Tavern, options: Options) -> Any:
    """Review an order that has ended, once. One that you cancelled takes only --happened."""
    happened = None if options.happened is None else options.happened == "yes"
    return tavern.relay.review(
        options.order, rating=options.rating, comment=options.comment, happened=happened
    )


@command("calendar", ORDER, required("--file", "PATH", "where to save it, such as dinner.ics"))
def calendar(tavern: Tavern, options: Options) -> Any:
    """Save a confirmed booking as a calendar file."""
    event = tavern.relay.calendar(options.order)
    try:
        Path(options.file).write_bytes(event)
    except OSError as error:
        fail(USAGE, f"Cannot write {options.file}: {error.strerror}.")
    return {"file": options.file}


@command("cancel", ORDER, columns=PROPOSALS)
def cancel(tavern: Tavern, options: Options) -> Any:
    """Cancel a supplier order."""
    return tavern.relay.cancel(options.order)


@command("confirm", ORDER, WAIT, columns=PROPOSALS)
def confirm(tavern: Tavern, options: Options) -> Any:
    """As the agent's owner, let an order go to its supplier."""
    booking = tavern.relay.confirm(options.order)
    return _followed(tavern, booking, options)
