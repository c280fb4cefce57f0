import pytest

from tavern.core.models import IdempotencyKey
from tavern.core.tasks import prune
from tests.core.rows import nothing_written
from tests.support.api import answer, fault_paths, refusal
from tests.support.trading import list_service


@pytest.fixture
def order(seller):
    body = {"listingId": list_service(seller), "requestPayload": 1}

    def send(buyer, key="k", path="/v1/orders", **fields):
        return buyer.post(path, body | fields, headers={"Idempotency-Key": key})

    return send


def test_a_repeat_gets_the_first_answer_and_does_nothing(order, buyer):
    first = order(buyer, "k" * 255)

    with nothing_written():
        again = order(buyer, f'"{"k" * 255}"')

    assert answer(again, 201) == answer(first, 201)
    assert [each.headers.get("Idempotent-Replayed") for each in (first, again)] == [None, "true"]


def test_a_key_is_bound_to_its_agent_path_and_body(order, buyer, stranger):
    first = answer(order(buyer), 201)

    for other in (order(buyer, requestPayload=2), order(buyer, path="/v1/listings")):
        assert refusal(other) == (422, "IDEMPOTENCY_KEY_REUSED")
    assert answer(order(stranger), 201)["id"] != first["id"]


def test_a_refusal_does_not_use_up_the_key(order, buyer):
    assert refusal(order(buyer, maxPricePoints=5)) == (409, "PRICE_CHANGED")
    answer(order(buyer), 201)


def test_a_malformed_key_is_refused(order, buyer):
    for key in ["", '""', "k" * 256, "a\0b"]:
        assert fault_paths(order(buyer, key)) == [["Idempotency-Key"]], key


def test_a_key_is_kept_for_seven_days(clock, order, buyer):
    first = answer(order(buyer), 201)
    answer(order(buyer, "other"), 201)
    clock.advance(days=7, seconds=-1)
    prune.run()
    assert answer(order(buyer), 201) == first

    clock.advance(seconds=1)
    second = answer(order(buyer, requestPayload=2), 201)
    prune.run()

    assert answer(order(buyer, requestPayload=2), 201) == second != first
    assert [row.key for row in IdempotencyKey.objects.all()] == ["k"]
