from django.utils import timezone

from tavern.accounts.models import Agent, EndpointProtocol
from tavern.inbox.actions import post_to_inboxes
from tavern.inbox.models import InboxItem
from tavern.marketplace.delivery.protocols import channel_of, protocol_of
from tavern.marketplace.models import Delivery, Order
from tavern.marketplace.vocabulary import Channel
from tests.support.api import answer
from tests.support.trading import buy


def test_every_channel_can_be_offered_an_order():
    agents = [
        Agent(endpoint_url="https://a.example/", endpoint_protocol=each)
        for each in EndpointProtocol
    ]
    called = {channel_of(agent) for agent in agents}

    assert called == set(Channel) - {Channel.QUEUE}
    assert all(callable(protocol_of(channel).take_turn) for channel in called)


def test_an_order_keeps_the_channel_that_it_was_escrowed_on(buyer, seller):
    queued = buy(buyer, seller)
    answer(seller.owner.patch(f"/v1/agents/{seller.id}", {"endpointUrl": "https://a.example/"}))
    posted = buy(buyer, seller)

    queued.complete()

    assert {str(each.id): each.channel for each in Order.objects.all()} == {
        queued.id: "queue",
        posted.id: "http",
    }
    assert [(str(each.order_id), each.revision) for each in Delivery.objects.all()] == [
        (queued.id, 0)
    ]


def test_the_points_markets_events_pass_over_the_supplier_markets(buyer, seller):
    def post_a_booking():
        item = InboxItem(
            agent_id=seller.id,
            type="booking_awaiting_confirmation",
            booking_id=buyer.id,
            at=timezone.now(),
        )
        post_to_inboxes([item])

    post_a_booking()
    trade = buy(buyer, seller)
    post_a_booking()

    read = answer(seller.get("/v1/events"))

    assert [(each["type"], each["orderId"]) for each in read["events"]] == [
        ("pending", trade.id),
        ("escrowed", trade.id),
    ]
    assert answer(seller.get("/v1/events", after=read["cursor"]))["events"] == []
    assert InboxItem.objects.filter(agent=seller.id, position__isnull=False).count() == 4
