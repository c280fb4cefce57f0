"""The verdict on the supplier market."""

from collections import Counter

from tests.faults.bookings import FINAL, FIRST_TOPUP_CENTS, TICKET_FEE_CENTS
from tests.faults.promises import BALANCES, ENDED, KEPT, ONLY_OURS, compare_books


async def check_shop(run, shop):
    client, expect = run.client, run.client.expect
    listed = await client.get_all(shop.key, f"{shop.path}/orders", "orders")
    statuses = {order["id"]: order["status"] for order in listed}
    bookings = [booking for booking in run.suppliers.bookings if booking.shop is shop]
    for order_id in statuses.keys() - {booking.id for booking in bookings}:
        expect(False, ONLY_OURS, f"booking {order_id}")
    rows = await client.get_all(shop.key, f"{shop.path}/ledger", "rows")
    found = [(row["kind"], row["order_id"], row["delta_cents"]) for row in rows]
    charged = {order_id for kind, order_id, _ in found if kind == "order_fee"}
    owed = [("onboarding_fee", None, -3_000), ("trial_credit", None, 10_000)]
    owed += [("topup", None, FIRST_TOPUP_CENTS)]
    owed += [(kind, None, cents) for kind, cents in run.funds.rows[shop]]
    held_cents = 0
    for booking in bookings:
        # One that expired unconfirmed was never shown to its supplier.
        status = statuses.get(booking.id) or await _status_for_buyer(client, booking)
        statuses[booking.id] = status
        detail = f"booking {booking.id} is {status}, not one of {sorted(booking.endings)}"
        is_over = status in (*FINAL, "unknown", None)
        expect(status in booking.endings, KEPT if is_over else ENDED, detail)
        is_earned = status != "completed" or booking.id in run.endpoints.completed
        expect(is_earned, "only a supplier completes an order", booking.id)
        await _check_change(run, booking)
        owed += _fees_owed(booking, status, was_charged=booking.id in charged)
        held_cents += _fee_cents(booking) if status == "unknown" else 0
    funds = await client.get(shop.key, f"{shop.path}/balance")
    compare_books(client, f"supplier {shop.id}", found, owed, funds["balance_cents"])
    detail = f"supplier {shop.id} has {funds['held_cents']} held, not {held_cents}"
    expect(funds["held_cents"] == held_cents, BALANCES, detail)
    return Counter(f"booking {status}" for status in statuses.values())


async def _check_change(run, booking):
    asked = run.endpoints.changes.get(booking.id, set())
    detail = f"booking {booking.id} had the changes {asked}"
    run.client.expect(asked == {booking.change_id} - {None}, "a change is asked once", detail)
    if booking.change_id:
        now = (await run.client.get(booking.buyer, booking.url()))["input"]
        run.client.expect(now == booking.changed_to, KEPT, f"booking {booking.id} shows {now}")


async def _status_for_buyer(client, booking):
    return (await client.once(booking.buyer, "GET", booking.url())).body.get("status")


def _fee_cents(booking):
    return TICKET_FEE_CENTS if booking.action == "ticket" else (booking.deal_cents * 3 + 50) // 100


def _fees_owed(booking, status, *, was_charged):
    fee = _fee_cents(booking)
    if status == "completed":
        yield "order_fee", booking.id, -fee
        if booking.refunded_by_ruling:
            yield "dispute_refund", booking.id, fee
    # A buyer can miss an acceptance that expired in an outage. Then both rows are there, or none.
    elif booking.action == "ticket" and (booking.accepted or was_charged):
        yield "order_fee", booking.id, -fee
        yield "order_refund", booking.id, fee
