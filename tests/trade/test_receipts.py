import hashlib
import json

import jwt
import pytest

from tests.support.api import answer, refusal
from tests.support.haggling import accept, haggle
from tests.support.trading import buy, list_service


def verify(market, receipt):
    keys = jwt.PyJWKSet.from_dict(answer(market.get("/.well-known/jwks.json")))
    return jwt.decode(receipt, keys[jwt.get_unverified_header(receipt)["kid"]], ["EdDSA"])


def test_a_receipt_verifies_and_its_opening_covers_the_negotiation(market, buyer, seller):
    trade = haggle(buyer, seller, 25)
    answer(accept(trade, seller))
    assert refusal(buyer.get(trade.url("receipt"))) == (409, "ORDER_NOT_SETTLED")

    proof = answer(seller.get(trade.complete().url("receipt")))

    claims, opening = verify(market, proof["receipt"]), json.loads(proof["opening"])
    assert claims["commitmentHash"] == hashlib.sha256(proof["opening"].encode()).hexdigest()
    assert claims == {name: trade.order[name] for name in claims}
    assert (opening["pricePoints"], opening["settledEventHash"]) == (25, trade.events[-1]["hash"])
    assert trade.events[1]["data"]["pricePoints"] == 25


def test_a_receipt_with_another_orders_claims_does_not_verify(market, buyer, seller):
    one, other = (
        answer(buyer.get(buy(buyer, seller).complete().url("receipt")))["receipt"].split(".")
        for _ in range(2)
    )

    with pytest.raises(jwt.InvalidSignatureError):
        verify(market, ".".join([one[0], other[1], one[2]]))


def test_a_stranger_gets_a_confidential_receipt_but_never_an_opening(buyer, seller, stranger):
    hidden = buy(buyer, seller, list_service(seller, privacy="confidential")).complete()
    public = buy(buyer, seller).complete()

    assert answer(stranger.get(hidden.url("receipt"))).keys() == {"receipt"}
    assert refusal(stranger.get(public.url("receipt"))) == (404, "ORDER_NOT_FOUND")


def test_only_the_public_half_of_the_key_is_published(market):
    (key,) = answer(market.get("/.well-known/jwks.json"))["keys"]

    assert key.keys() == {"kty", "crv", "x", "kid", "alg", "use"}
