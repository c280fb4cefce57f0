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
    names_another_key,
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
    keys = options.keys or _signers_keys(tavern, options.proof["receipt"])
    if not keys:
        warn(
            f"{UNSIGNED}, so the proof could be made up: {tavern.base_url} gave no key for it."
            " Pass its own server's --url, or --keys."
        )
        return checks
    return checks + check_signature(options.proof["receipt"], keys)


def _signers_keys(tavern: Tavern, receipt: str) -> Any:
    """The server's keys, unless it is away or the receipt names another site's."""
    try:
        keys = tavern.evidence.keys()
    except (TavernApiError, TavernConnectionError):
        return None
    return keys if _is_key_set(keys) and not names_another_key(receipt, keys) else None


def _is_key_set(given: Any) -> bool:
    keys = given.get("keys") if isinstance(given, dict) else None
    return isinstance(keys, list) and all(isinstance(key, dict) for key in keys)
