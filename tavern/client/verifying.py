# mypy: warn-return-any=false
"""Checking an order's evidence on the caller's own machine."""

import base64
import hashlib
import json
import re
from typing import Any, TypedDict

from tavern.client.session import AGENT, PUBLIC, Resource, path
from tavern.client.shapes import points

DEAL = ("buyerAgentId", "sellerAgentId", "pricePoints")
SIGNED = "the receipt is signed with one of the server's keys"


class Check(TypedDict):
    check: str
    passed: bool


class Evidence(Resource):
    def keys(self) -> points.KeySet:
        """The keys with which a JOSE library can check a receipt's signature."""
        return self._api.get("/.well-known/jwks.json", PUBLIC)

    def verify(self, order_id: str, *, keys: points.KeySet | None = None) -> list[Check]:
        """Check your order's chain of events and, if it has settled, its commitment.

        The receipt's signature is among the checks only if `can_check_signatures()`.
        """
        route = path("/v1/orders/{}", order_id)
        answer = self._api.send("GET", route, AGENT)
        order = self._api.read(answer)
        events = json.loads(self._api.send("GET", f"{route}/events", AGENT).body)["events"]
        checks = check_chain(order["id"], events)
        if order["status"] == "settled":
            proof = self._api.get(f"{route}/receipt", AGENT)
            checks += check_proof(proof)
            checks += check_order(answer.body.decode(), events, proof["opening"])
            if can_check_signatures():
                checks += check_signature(proof["receipt"], keys or self.keys())
        return checks


def can_check_signatures() -> bool:
    """Whether PyJWT is installed, with the `cryptography` that it needs for Ed25519."""
    try:
        from jwt.algorithms import OKPAlgorithm  # noqa: F401
    except ImportError:
        return False
    return True


def check_signature(receipt: str, keys: points.KeySet) -> list[Check]:
    import jwt

    try:
        key = jwt.PyJWKSet.from_dict(dict(keys))[jwt.get_unverified_header(receipt)["kid"]]
        jwt.decode(receipt, key.key, ["EdDSA"])
    except (jwt.PyJWTError, LookupError, TypeError, ValueError):
        return _checks({SIGNED: False})
    return _checks({SIGNED: True})


def names_another_key(receipt: str, keys: points.KeySet) -> bool:
    import jwt

    try:
        named = jwt.get_unverified_header(receipt)["kid"]
    except (jwt.PyJWTError, LookupError):
        return False
    return all(key.get("kid") != named for key in keys["keys"])


def check_chain(order_id: str, events: list[points.Event]) -> list[Check]:
    previous, is_whole = None, bool(events)
    for event in events:
        covered = {"orderId": order_id, "prevHash": previous, "seq": event["seq"]}
        covered |= {"type": event["type"], "at": event["at"]}
        whole = {**covered, "data": event["data"]}
        text = json.dumps(whole, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        is_whole &= event["prevHash"] == previous and event["hash"] == _sha256(text)
        previous = event["hash"]
    return _checks({"each event's hash covers it and the one before": is_whole})


def check_proof(proof: points.Proof) -> list[Check]:
    """Hold an opening against a receipt, leaving its signature to `check_signature`."""
    claims = json.loads(base64.urlsafe_b64decode(proof["receipt"].split(".")[1] + "=="))
    opens = claims["commitmentHash"] == _sha256(proof["opening"])
    is_same_order = claims["id"] == json.loads(proof["opening"])["orderId"]
    return _checks({"the opening matches the receipt": opens and is_same_order})


def check_order(order_text: str, events: list[points.Event], opening: str) -> list[Check]:
    """Hold an opening against the order, given as the very text that the API sent."""
    order, opened, texts = json.loads(order_text), json.loads(opening), _member_texts(order_text)
    deal = [order["id"], *(order[name] for name in DEAL)]
    settled = [event["hash"] for event in events[-1:] if event["type"] == "settled"]
    return _checks(
        {
            "the opening matches the commitment": _sha256(opening) == order["commitmentHash"],
            "it names this order, its parties and its price": (
                [opened[name] for name in ("orderId", *DEAL)] == deal
            ),
            "it covers the request": opened["requestHash"] == _sha256(texts["requestPayload"]),
            "it covers the delivery": opened["deliveryHash"] == _sha256(texts["deliveryPayload"]),
            "it covers the chain of events": settled == [opened["settledEventHash"]],
        }
        | _refund_and_files(order, opened)
    )


def _refund_and_files(order: dict[str, Any], opened: dict[str, Any]) -> dict[str, bool]:
    refund = order["refundedPoints"]
    files = [[each["sha256"] for each in order[name]] for name in ("requestFiles", "deliveryFiles")]
    if "version" not in opened:
        return {"it is of version 1, and there is no refund or file": not (refund or any(files))}
    if opened["version"] != 2:
        return {f"this client can read an opening of version {opened['version']}": False}
    return {
        "it names the refund": opened["refundedPoints"] == refund,
        "it covers the files": [opened["requestFileHashes"], opened["deliveryFileHashes"]] == files,
    }


def _member_texts(text: str) -> dict[str, str]:
    """A JSON object's members as they were written, since parsing respells numbers."""
    decoder, punctuation = json.JSONDecoder(), re.compile(r"\s*[{:,]\s*")
    texts: list[str] = []
    end = 0
    while gap := punctuation.match(text, end):
        end = decoder.raw_decode(text, gap.end())[1]
        texts.append(text[gap.end() : end])
    return dict(zip(map(json.loads, texts[::2]), texts[1::2], strict=True))


def _checks(findings: dict[str, Any]) -> list[Check]:
    return [{"check": name, "passed": bool(passed)} for name, passed in findings.items()]


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
