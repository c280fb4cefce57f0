from uuid import uuid4

import pytest
from django.db import DatabaseError, IntegrityError, connection, transaction
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from ledger import audit
from ledger.chart import POINTS_FEES, POINTS_MINT
from ledger.models import Account, Entry, Unit
from ledger.posting import AlreadyPosted, InsufficientFunds, Subject, Transfer, open_account, post
from tests.support.trading import buy

pytestmark = pytest.mark.django_db


def move(*transfers, key=None, unit=Unit.POINTS):
    key = key or uuid4().hex
    with transaction.atomic():
        post(
            key,
            [Transfer(*each, "test") for each in transfers],
            unit=unit,
            subject=Subject("test", uuid4()),
            at=timezone.now(),
        )
    return list(Entry.objects.filter(key=key).order_by("leg"))


def account(points=0, *, floor=0, unit=Unit.POINTS):
    opened = open_account(unit=unit, name="test", floor=floor).id
    if points:
        move((POINTS_MINT.id, opened, points))
    return opened


def balances(*ids):
    return [Account.objects.get(id=each).balance for each in ids]


@pytest.mark.parametrize(("floor", "most"), [(0, 100), (-50, 150)])
def test_an_account_can_be_spent_to_its_floor_and_no_further(floor, most):
    payer, payee = account(100, floor=floor), account()

    with pytest.raises(InsufficientFunds):
        move((payer, payee, most + 1))
    assert balances(payer, payee) == [100, 0]

    move((payer, payee, most))
    assert balances(payer, payee) == [floor, most]


def test_an_account_with_no_floor_may_owe_anything():
    payer = account(floor=None)

    move((payer, account(), 10**12))

    assert balances(payer) == [-(10**12)]


def test_the_database_itself_keeps_the_floor():
    with pytest.raises(IntegrityError), transaction.atomic():
        Account.objects.filter(id=account()).update(balance=-1)


@pytest.mark.parametrize("second_amount", [10, 20])
def test_a_key_posts_once(second_amount):
    payer, payee = account(100), account()
    move((payer, payee, 10), key="once")

    with pytest.raises(AlreadyPosted):
        move((payer, payee, second_amount), key="once")

    assert balances(payer, payee) == [90, 10]


@pytest.mark.parametrize("unit", list(Unit))
def test_points_and_fen_never_mix(unit):
    points, fen = account(100), account(unit=Unit.FEN)

    for source in (points, POINTS_MINT.id):
        with pytest.raises(ValueError, match="does not hold"):
            move((source, fen, 10), unit=unit)

    assert balances(points, fen) == [100, 0]


@pytest.mark.parametrize("amount", [-1, 1.0, True, "1", None])
def test_a_transfer_takes_only_a_whole_amount(amount):
    with pytest.raises(ValueError, match="whole amount"):
        Transfer(uuid4(), uuid4(), amount, "test")


def test_each_entry_has_the_balance_as_of_its_own_leg():
    first, second = account(100), account()

    entries = move((first, second, 30), (second, POINTS_FEES.id, 5), (second, first, 25))

    assert [(each.leg, each.delta, each.balance_after) for each in entries] == [
        (0, -30, 70),
        (1, 30, 30),
        (2, -5, 25),
        (3, 5, None),
        (4, -25, 0),
        (5, 25, 95),
    ]
    assert entries == sorted(entries, key=lambda each: each.seq)


def test_the_platform_can_post_among_its_own_accounts():
    entries = move((POINTS_MINT.id, POINTS_FEES.id, 7))

    assert [(each.delta, each.balance_after) for each in entries] == [(-7, None), (7, None)]


def test_a_refusal_names_the_account_and_leaves_the_outer_transaction_usable():
    low, high = sorted([account(100), account(100)])

    with pytest.raises(InsufficientFunds, match=str(high)):
        move((high, low, 101), key="refused")
    move((high, low, 100), key="refused")

    assert balances(low, high) == [200, 0]


def test_a_transfer_of_nothing_writes_no_entry():
    payer, payee = account(100), account()

    entries = move((payer, payee, 10), (payer, POINTS_FEES.id, 0))

    assert [(each.delta, each.balance_after) for each in entries] == [(-10, 90), (10, 10)]
    assert move((payer, payee, 0)) == []


@pytest.mark.parametrize("table", ["ledger_entry", "marketplace_orderevent"])
@pytest.mark.parametrize("statement", ["UPDATE {} SET id = id", "DELETE FROM {}"])
def test_history_cannot_be_rewritten(buyer, seller, table, statement):
    buy(buyer, seller)

    with (
        pytest.raises(DatabaseError, match=f"{table} is append-only"),
        transaction.atomic(),
        connection.cursor() as cursor,
    ):
        cursor.execute(statement.format(table))


TRANSFERS = st.tuples(st.permutations(range(3)), st.integers(0, 150))


@settings(max_examples=30)
@given(st.lists(st.lists(TRANSFERS, min_size=1, max_size=3), max_size=8))
def test_any_postings_conserve_points_and_apply_whole_or_not_at_all(postings):
    ids, expected = [account(100) for _ in range(3)], [100, 100, 100]

    for posting in postings:
        after = expected.copy()
        for (source, target, _), amount in posting:
            after[source] -= amount
            after[target] += amount
        transfers = [(ids[order[0]], ids[order[1]], amount) for order, amount in posting]
        if min(after) < 0:
            with pytest.raises(InsufficientFunds):
                move(*transfers)
        else:
            move(*transfers)
            expected = after

    assert balances(*ids) == expected
    assert sum(Entry.objects.filter(account__in=ids).values_list("delta", flat=True)) == 300
    assert list(audit.find_breaks()) == []
