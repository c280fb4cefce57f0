"""Commands about receipts, and checking them."""

from typing import Any

from tavern.client import Tavern, TavernApiError, TavernConnectionError
from tavern.client.cli.options import ORDER, Commands, Options, optional
from tavern.client.cli.output import USAGE, fail, warn
from tavern.client.verifying import (
    SIGNED,
    Check,
    can_check_signatures,
    check_proof,
    check_signature,
)

command = Commands()

UNSIGNED = "The receipt's signature was NOT checked"


@command("receipt", ORDER)
def receipt(tavern: Tavern, options: Options) -> Any:
    """Show a settled order's signed receipt and its opening."""
    return tavern.orders.receipt(options.order)


@command("receipt-keys", columns="kid alg x")
def receipt_keys(tavern: Tavern, options: Options) -> Any:
    """Show the public keys with which the server signs receipts."""
    return tavern.evidence.keys()


@command(
    "verify",
    optional("--order", "ID", "one of your orders"),
    optional("--proof", "JSON", "or what `tavern receipt` printed for someone"),
    optional("--keys", "JSON", "what `tavern receipt-keys` printed (default: ask the server)"),
    columns="passed check",
)
def verify(tavern: Tavern, options: Options) -> Any:
    """Check an order's chain of events, its opening and its receipt's signature.

    The signature takes a JOSE library: pip install 'pyjwt[crypto]'. Whenever it is not checked,
    standard error says so.
    """
    if (options.order is None) == (options.proof is None):
        fail(USAGE, "Pass either --order or --proof.")
    if options.keys is not None and not _is_key_set(options.keys):
        fail(USAGE, "--keys must hold `keys` as `tavern receipt-keys` prints them.")
    if options.order is None:
        checks = _check_proof(tavern, options)
    else:
        checks = tavern.evidence.verify(options.order, keys=options.keys)
    if not can_check_signatures():
        warn(f"{UNSIGNED}. That takes a JOSE library: pip install 'pyjwt[crypto]'")
    elif options.order is not None and SIGNED not in (each["check"] for each in checks):
        warn(f"{UNSIGNED}: the order has not settled, so it has no receipt.")
    return checks


def _check_proof(tavern: Tavern, options: Options) -> list[Check]:
    try:
        checks = check_proof(options.proof)
    except (LookupError, TypeError, ValueError, AttributeError):
        fail(
            USAGE, "--proof must hold a `receipt` and an `opening` as `tavern receipt` prints them."
        )
    if not can_check_signatures():
        return checks
    try:
        keys = options.keys or tavern.evidence.keys()
    except (TavernApiError, TavernConnectionError):
        warn(f"{UNSIGNED}: {tavern.base_url} gave no keys. Pass its server's --url, or --keys.")
        return checks
    signed = check_signature(options.proof["receipt"], keys)
    if not (signed[0]["passed"] or options.keys):
        warn(f"The keys were those of {tavern.base_url}. For another server's, pass its --url.")
    return checks + signed


def _is_key_set(given: Any) -> bool:
    keys = given.get("keys") if isinstance(given, dict) else None
    return isinstance(keys, list) and all(isinstance(key, dict) for key in keys)
