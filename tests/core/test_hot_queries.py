from uuid import uuid4

import pytest
from django.db import connection
from django.db.models import F, UUIDField
from django.forms import model_to_dict
from django.utils import timezone

from tavern.core.db.hot_queries import HotQuery, Slot, append, update
from tavern.marketplace.models import Order, OrderEvent
from tests.support.trading import buy


def by_id(orders):
    return HotQuery(orders.filter(id=Slot("id", UUIDField())))


def test_each_run_finds_the_row_that_the_orm_would(buyer, seller):
    trades = [buy(buyer, seller), buy(buyer, seller).complete()]
    query = by_id(Order.objects.all())

    for trade in trades:
        expected = Order.objects.get(id=trade.id)
        found = query.first(id=expected.id)
        assert found == expected
        assert model_to_dict(found) == model_to_dict(expected)
    assert query.first(id=uuid4()) is None


def test_deferred_fields_are_left_unread(buyer, seller):
    orders = Order.objects.only("status")
    expected = orders.get(id=buy(buyer, seller).id)

    found = by_id(orders).first(id=expected.id)

    assert found.get_deferred_fields() == expected.get_deferred_fields() != set()


def test_joined_rows_and_annotations_come_in_the_same_statement(
    buyer, seller, django_assert_num_queries
):
    orders = Order.objects.select_related("seller__owner").annotate(since=F("buyer__created_at"))
    expected = orders.get(id=buy(buyer, seller).id)

    with django_assert_num_queries(1):
        found = by_id(orders).get(id=expected.id)
        assert (found.since, found.seller.id) == (expected.since, expected.seller.id)
        assert found.seller.owner.created_at == expected.seller.owner.created_at
    with pytest.raises(Order.DoesNotExist):
        by_id(orders).get(id=uuid4())


def test_all_reads_every_row_in_order_though_first_has_run(buyer, seller):
    ids = sorted(buy(buyer, seller).id for _ in range(3))
    query = HotQuery(Order.objects.order_by("id"))

    assert str(query.first().id) == ids[0]
    assert [str(each.id) for each in query.all()] == ids


def test_an_update_writes_only_the_named_fields_of_its_own_row(buyer, seller):
    one, other = (Order.objects.get(id=buy(buyer, seller).id) for _ in range(2))
    expected = [model_to_dict(one), model_to_dict(other)]
    changes = {"title": "100%s '); -- 珊瑚", "due_at": timezone.now()}
    vars(one).update(changes, category="unsaved")

    update(one, changes)

    stored = [model_to_dict(Order.objects.get(id=each.id)) for each in (one, other)]
    assert stored == [expected[0] | changes, expected[1]]


def test_a_lock_outside_a_transaction_is_refused(committed_db):
    assert not connection.in_atomic_block
    with pytest.raises(AssertionError):
        by_id(Order.objects.select_for_update()).first(id=uuid4())


@pytest.mark.corrupts_the_books  # these events are no part of the chain
def test_appended_rows_read_back_as_they_were_given(buyer, seller):
    order_id, text = buy(buyer, seller).id, "100%s '); -- 珊瑚"
    common = {"order_id": order_id, "type": "chat", "at": timezone.now(), "hash": "h"}
    given = [common | {"seq": seq, "data": {"text": text, "n": seq}} for seq in (8, 9)]

    append([OrderEvent(**each) for each in given])

    stored = OrderEvent.objects.filter(seq__gte=8).order_by("id").values(*given[0])
    assert [each | {"order_id": str(each["order_id"])} for each in stored] == given
