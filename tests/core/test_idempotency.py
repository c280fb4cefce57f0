import re

import pytest

from tavern.core.models import IdempotencyKey
from tavern.core.tasks import prune
from tavern.ops.reencryption import reseal
from tests.core.rows import nothing_written
from tests.support.api import OwnerClient, answer, error_paths, refusal
from tests.support.booking import Relay, action
from tests.support.books import race
from tests.support.contract import document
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
        assert error_paths(order(buyer, key)) == [["Idempotency-Key"]], key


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


def keyed(client, method, path, body=None, key="k"):
    return client.request(method, path, body, headers={"Idempotency-Key": key})


def test_every_write_that_has_a_credential_takes_a_key():
    without = [
        f"{method} {path}"
        for path, operations in document()["paths"].items()
        for method, operation in operations.items()
        if method != "get"
        and "Idempotency-Key" not in [each["name"] for each in operation.get("parameters", ())]
    ]

    assert sorted(without) == [
        "post /v1/auth/login",
        "post /v1/auth/verify",
        "post /v1/owners/register",
        "post /v1/relay/payments/{channel}/notify",
    ]


def test_a_clawback_sent_twice_is_taken_once(market, staff):
    shop = Relay(market, staff).live_supplier()
    sent = ("POST", f"{shop.staff_path}/clawbacks", {"amount_cents": 700, "reason": "多充了"})

    assert answer(keyed(staff, *sent), 201) == answer(keyed(staff, *sent), 201)
    assert shop.funds == (9_300, 0)


def test_a_clawback_that_races_its_repeats_is_taken_once(committed_db, market, staff):
    shop = Relay(market, staff).live_supplier()
    sent = ("POST", f"{shop.staff_path}/clawbacks", {"amount_cents": 700, "reason": "多充了"})

    answers = race(*[lambda: keyed(staff, *sent)] * 4)

    assert len({answer(each, 201)["id"] for each in answers}) == 1
    assert sum("Idempotent-Replayed" in each.headers for each in answers) == 3
    assert shop.funds == (9_300, 0)


def test_a_late_repeat_of_a_put_or_patch_does_not_undo_a_newer_change(market, staff):
    shop = Relay(market, staff).new_supplier()
    renaming = (shop.owner, "PATCH", shop.path, {"name": "旧名"})
    publishing = (shop.key, "PUT", f"{shop.path}/manifest", {"actions": [action("old")]})
    first = [answer(keyed(*each)) for each in (renaming, publishing)]
    answer(shop.owner.patch(shop.path, {"name": "新名"}))
    answer(shop.publish(action("new")))

    assert [answer(keyed(*each)) for each in (renaming, publishing)] == first
    assert (shop.read()["name"], shop.read("manifest")["actions"][0]["id"]) == ("新名", "new")


def test_a_key_is_bound_to_its_method(market, staff):
    path = f"{Relay(market, staff).new_supplier().staff_path}/discount"
    body = {"rate_bp": 100, "until": "2999-01-01T00:00:00Z"}
    answer(keyed(staff, "PUT", path, body))

    assert refusal(keyed(staff, "DELETE", path, body)) == (422, "IDEMPOTENCY_KEY_REUSED")


def test_a_stored_answer_gives_no_secret_away_and_outlives_a_new_secret_key(
    market, staff, settings
):
    shop = Relay(market, staff).new_supplier()
    agent = shop.owner.new_agent()
    writes = [
        ("/v1/agents", {"name": "守密", "species": "crab"}),
        (f"/v1/agents/{agent.id}/rotate-key", None),
        ("/v1/relay/suppliers", shop.fields),
        (f"{shop.path}/rotate-keys", None),
    ]

    def send_all():
        return [keyed(shop.owner, "POST", path, body, key=path).text for path, body in writes]

    first = send_all()
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "n" * 40, [settings.SECRET_KEY]
    reseal(replace_unreadable=False)
    settings.SECRET_KEY_FALLBACKS = []
    shop.owner = OwnerClient(market.http, shop.owner.email)

    assert all("whsec_" in text for text in first)
    assert send_all() == first
    assert not re.search("whsec_|tv2_|rsk_", str(list(IdempotencyKey.objects.values())))
