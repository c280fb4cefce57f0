from functools import partial
from uuid import uuid4

import pytest
from django.db import transaction
from django.utils import timezone

from ledger import audit, holds
from ledger.chart import FEN_CASH, FEN_FEES
from ledger.models import Account, Entry, Hold, Unit
from ledger.posting import InsufficientFunds, Subject, Transfer, open_account, post
from tests.support.books import race

ABOUT = {"subject": Subject("test", uuid4())}


def funded(cents):
    account = open_account(unit=Unit.FEN, name="test", floor=None).id
    payment = Transfer(FEN_CASH.id, account, cents, "test")
    post(uuid4().hex, [payment], unit=Unit.FEN, at=timezone.now(), **ABOUT)
    return account


def hold(account, cents, overdraft=50):
    hold_id = uuid4()
    holds.place(hold_id, account, cents, overdraft=overdraft)
    return hold_id


def capture(hold_id):
    return holds.capture(hold_id, FEN_FEES, reason="fee", at=timezone.now(), **ABOUT)


def funds(account):
    return Account.objects.values_list("balance", "held").get(id=account)


def test_holds_take_the_balance_and_the_overdraft_and_no_more(db):
    account = funded(100)
    hold(account, 149)

    with pytest.raises(InsufficientFunds):
        hold(account, 2)

    hold(account, 1)
    assert (funds(account), Hold.objects.count()) == ((100, 150), 2)


def test_a_hold_of_nothing_or_with_no_overdraft_to_test_is_always_placed(db):
    account = funded(0)
    hold(account, 999, overdraft=None)

    assert capture(hold(account, 0)) == 0
    assert (funds(account), Entry.objects.count()) == ((0, 999), 0)


def test_only_a_rise_is_tested(db):
    account = funded(100)
    held = hold(account, 100)
    holds.resize(held, 150, overdraft=50)

    with pytest.raises(InsufficientFunds), transaction.atomic():
        holds.resize(held, 151, overdraft=50)

    holds.resize(held, 149, overdraft=0)
    assert (capture(held), funds(account)) == (149, (-49, 0))


@pytest.mark.parametrize(("close", "balance"), [(capture, 70), (holds.release, 100)])
def test_a_hold_is_closed_once(db, close, balance):
    account = funded(100)
    held = hold(account, 30)
    close(held)

    for again in (capture, holds.release, partial(holds.resize, amount=1, overdraft=None)):
        with pytest.raises(holds.HoldClosed), transaction.atomic():
            again(held)

    assert (funds(account), list(audit.find_breaks())) == ((balance, 0), [])


def test_the_audit_names_an_account_whose_holds_do_not_add_up(db):
    account = funded(100)
    Hold.objects.filter(id=hold(account, 30)).update(amount=29)

    assert list(audit.find_breaks()) == [
        f"account {account} (test): 30 is held, but its open holds sum to 29"
    ]


def test_simultaneous_holds_cannot_overspend(committed_db):
    account = funded(0)

    def is_placed():
        try:
            return bool(hold(account, 10))
        except InsufficientFunds:
            return False

    assert (sum(race(*[is_placed] * 12)), funds(account)) == (5, (0, 50))
