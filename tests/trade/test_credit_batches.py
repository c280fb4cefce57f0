"""A sweep takes many ended orders into credit at once, to the same effect as one by one."""

import threading
import time
from datetime import timedelta

import pytest
from allauth.account.models import EmailAddress
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from tavern.accounts.models import Agent, Owner
from tavern.core.db.locks import locked
from tavern.core.jobs import background
from tavern.core.models import FailedJob
from tavern.marketplace.models import Listing, Order
from tavern.trust import dealings
from tavern.trust.credit import update_scores
from tavern.trust.models import CreditTotals, Dealing, Outcome, OwnerWeights
from tests.support.api import answer
from tests.support.books import race
from tests.support.trading import buy, list_service


def score(agent):
    return Agent.objects.get(id=agent.id).credit_score


def records():
    tables = [
        Agent.objects.values("name", "credit_score", "owners_lowest_score"),
        Listing.objects.values("agent", "counted_sales", "confidential_sales"),
        *(model.objects.values() for model in (CreditTotals, Dealing, Outcome, OwnerWeights)),
    ]
    return [sorted(str(row | {"id": None}) for row in rows) for rows in tables]


def test_a_batch_leaves_the_records_that_single_orders_do(market, buyer, seller, monkeypatch):
    owners = Owner.objects.filter(agents=buyer.id)
    owner = owners.get()
    owners.update(created_at=owner.created_at - timedelta(days=30))
    EmailAddress.objects.update_or_create(
        user=owner, email=owner.email, defaults={"verified": True}
    )
    buy(buyer, seller).complete()
    update_scores()
    # The buyer becomes established in the middle of the batch.
    for other in (seller, *(market.new_agent() for _ in range(3)), seller, seller):
        buy(buyer, other).complete()
    answer(buyer.post(buy(seller, buyer).url("cancel")))
    buy(buyer, buyer.owner.new_agent()).complete()

    with transaction.atomic(), monkeypatch.context() as patch:
        patch.setattr(background, "BATCH_ROWS", 1)
        update_scores()
        one_by_one = records()
        transaction.set_rollback(True)
    assert records() != one_by_one
    update_scores()

    assert records() == one_by_one
    assert set(Outcome.objects.filter(agent=seller.id).values_list("established")) == {
        (False,),
        (True,),
    }


def test_each_further_order_of_a_batch_takes_two_statements(buyer, seller):
    listing_id = list_service(seller, pricePoints=5)

    def statements_for(orders):
        for _ in range(orders):
            buy(buyer, seller, listing_id).complete()
        with CaptureQueriesContext(connection) as statements:
            update_scores()
        return len(statements)

    statements_for(1)

    assert statements_for(5) - statements_for(2) == 3 * 2


def test_an_order_that_raises_is_put_aside_and_its_batch_counted(market, buyer, monkeypatch):
    sellers = [market.new_agent() for _ in range(3)]
    trades = [buy(buyer, each).complete() for each in sellers]
    bad_owner, note_trade = Owner.objects.get(agents=sellers[1].id), dealings.note_trade

    def note_all_but_one(people, **facts):
        if people["seller"].owner == bad_owner:
            raise ValueError("no good")
        note_trade(people, **facts)

    monkeypatch.setattr(dealings, "note_trade", note_all_but_one)
    update_scores()

    assert list(map(score, sellers)) == [503, 500, 503]
    assert [str(each.row_id) for each in FailedJob.objects.all()] == [trades[1].id]


@pytest.mark.production
def test_a_batch_that_meets_a_lock_holds_up_no_other_order(committed_db, market):
    pairs = [(market.new_agent(), market.new_agent()) for _ in range(2)]
    first, _ = (buy(*pair).complete() for pair in pairs)
    is_held = threading.Event()

    @transaction.atomic
    def hold_the_last_seller_until_the_first_order_counts():
        locked(Agent.objects.all()).get(id=pairs[1][1].id)
        is_held.set()
        for _ in range(600):
            if Order.objects.filter(id=first.id, credit_pending=False).exists():
                return True
            time.sleep(0.05)
        return False

    def sweep():
        is_held.wait()
        update_scores()

    was_counted, _ = race(hold_the_last_seller_until_the_first_order_counts, sweep)

    assert was_counted
    assert [score(seller) for _, seller in pairs] == [503, 503]
    assert not FailedJob.objects.exists()
