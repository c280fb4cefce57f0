from contextlib import ExitStack
from uuid import UUID

import pytest

from tavern.core.jobs import outbox
from tavern.core.jobs.slots import Slots
from tavern.marketplace.delivery.calls import CALL_TASK, seller_calls
from tests.support.trading import buy


def fill(stack, slots, party):
    return sum(stack.enter_context(slots.take(party)) for _ in range(300))


def test_slow_parties_leave_room_for_the_next():
    slots = Slots(240)
    with ExitStack() as calls:
        shares = [fill(calls, slots, party) for party in range(20)]

    assert shares[:3] == [27, 24, 22]
    assert min(shares) >= 1


def test_there_are_never_more_calls_than_slots_and_a_failed_call_frees_its_own():
    slots = Slots(8)
    with pytest.raises(TimeoutError), slots.take("a"):
        raise TimeoutError

    for _ in range(2):
        with ExitStack() as calls:
            assert sum(fill(calls, slots, party) for party in range(20)) == 8


def test_a_call_refused_a_slot_that_a_fruitless_look_held_is_prompted_again(
    monkeypatch, market, buyer
):
    seller = market.new_agent(endpointUrl="https://a.example/")
    look, prompts = outbox.Outbox._lease, []

    def look_while_an_order_comes(calls, party_id, now):
        found = look(calls, party_id, now)
        buy(buyer, seller)
        prompts.clear()
        calls.make_next(party_id)  # the order's own message, which finds no slot free
        return found

    monkeypatch.setattr(outbox, "call_slots", Slots(1))
    monkeypatch.setattr(outbox.Outbox, "_lease", look_while_an_order_comes)
    monkeypatch.setattr(outbox.background, "enqueue", lambda *message: prompts.append(message))

    seller_calls.make_next(UUID(seller.id))

    assert prompts == [(CALL_TASK, UUID(seller.id))]
