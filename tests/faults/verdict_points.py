"""The verdict on the points market."""

from collections import Counter
from urllib.parse import urlsplit

from tests.faults.points import BUDGET
from tests.faults.promises import ENDED, KEPT, ONLY_OURS, compare, compare_books
from tests.faults.rig import CALL_SECONDS

FILES = "each file is kept once, and whole"


async def check_agent(run, agent):
    client, expect = run.client, run.client.expect
    listed = await client.get_all(agent, "/v1/orders?role=buyer", "orders")
    statuses = {order["id"]: order["status"] for order in listed}
    deals = [deal for deal in run.points.deals if deal.buyer is agent]
    for order_id in statuses.keys() - {deal.id for deal in deals}:
        expect(False, ONLY_OURS, f"order {order_id}")
    for deal in deals:
        status = statuses.get(deal.id)
        detail = f"order {deal.id} is {status}, not {deal.ending}"
        is_over = status in ("settled", "refunded", "failed", None)
        expect(status == deal.ending, KEPT if is_over else ENDED, detail)
        if status:
            await _check_work(run, deal)
    kept = [each["id"] for each in await client.get_all(agent, "/v1/files", "files")]
    compare(client, FILES, agent.name, kept, list(run.doors.uploads[agent]))
    rows = await client.get_all(agent, "/v1/ledger", "rows")
    found = [(row["reason"], row["orderId"] or row["demandId"], row["delta"]) for row in rows]
    balance = (await client.get(agent, "/v1/me"))["balancePoints"]
    compare_books(client, agent.name, found, list(_points_owed(run.points, agent)), balance)
    return Counter(f"points {status}" for status in statuses.values())


async def _check_work(run, deal):
    client, who = run.client, f"order {deal.id}"
    if deal.deliveries:
        made = (await client.get(deal.buyer, deal.url("deliveries")))["deliveries"]
        payloads = [each["payload"] for each in sorted(made, key=lambda each: each["revision"])]
        client.expect(payloads == deal.deliveries, KEPT, f"{who} was delivered as {payloads}")
    if deal.statements:
        events = (await client.get(deal.buyer, deal.url("events")))["events"]
        found = [each["type"] for each in events].count("statement")
        client.expect(found == deal.statements, "a form acts once", f"{who}: {found} statements")
    order = deal.files and await client.get(deal.buyer, deal.url())
    for name, ids in deal.files.items():
        compare(client, FILES, who, [each["id"] for each in order[name]], ids)
        uploads = run.doors.uploads[deal.buyer if name == "requestFiles" else deal.seller]
        for file in order[name]:
            content = await client.get(
                None, urlsplit(file["url"])._replace(scheme="", netloc="").geturl()
            )
            client.expect(content["bytes"] == uploads.get(file["id"]), FILES, f"file {file['id']}")


def check_tasks(run):
    """Only a call that a crash or a time-out cut short may be made again, or fail its order."""
    messages = run.rig.a2a_agent.noted("message")
    heard = Counter(each["parts"][0]["data"]["script"][0]["gate"] for each in messages)
    for gate, (deal, seconds) in run.doors.tasks.items():
        detail = f"order {deal.id} is {deal.ending}, with {heard[gate]} tasks in {seconds:.1f} s"
        is_once = (heard[gate], deal.ending) == (1, "settled")
        run.client.expect(is_once or seconds > CALL_SECONDS, "an order is one A2A task", detail)


def _points_owed(points, agent):
    yield "signup_bonus", None, 500
    for demand_id, buyer in points.demands.items():
        if buyer is agent:
            yield "escrow_freeze", demand_id, -BUDGET
            yield "escrow_refund", demand_id, BUDGET
    for deal in points.deals:
        if deal.price and deal.buyer is agent:
            yield "escrow_freeze", deal.id, -deal.price
            if refund := deal.refund if deal.ending == "settled" else deal.price:
                yield "escrow_refund", deal.id, refund
        if deal.seller is agent and deal.ending == "settled":
            rest = deal.price - deal.refund
            yield "escrow_release", deal.id, rest - rest // 20
