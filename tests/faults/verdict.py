"""Compares what the API shows with the clients' own records. It shares no code with the product."""

import asyncio
import re
import time
from collections import Counter

from tests.faults.promises import compare
from tests.faults.verdict_points import check_agent, check_tasks
from tests.faults.verdict_suppliers import check_shop

SETTLE_SECONDS = 180  # a mail whose sender was killed is tried again after two minutes
OPEN_BOOKINGS = ("sent", "accepted", "awaiting_selection", "selected")
# The kinds that follow from a client's own writes, and not from timing.
NOTICES = {
    *("order_disputed", "dispute_settled", "dispute_refunded", "dispute_split"),
    *("rework_asked", "refund_proposed", "refund_agreed", "booking_changed"),
    *("desk_order", "booking_confirmed"),
}
ID = re.compile("[0-9a-f]{8}-[0-9a-f-]{27}")


async def judge(run):
    """Add to the client's findings, and return how many orders had each ending."""
    run.say("waiting for deadlines and mail")
    deadline = time.monotonic() + SETTLE_SECONDS
    while await _is_busy(run) and time.monotonic() < deadline:
        await asyncio.sleep(2)
    run.say("comparing the books with the clients' records")
    points = [check_agent(run, agent) for agent in run.points.agents]
    suppliers = [check_shop(run, shop) for shop in run.suppliers.shops]
    endings = sum(await asyncio.gather(*points, *suppliers), Counter())
    run.say("checking notices, calls and mail, and running the audit")
    await _check_notices(run)
    check_tasks(run)
    expect = run.client.expect
    for (kind, order_id), times in run.endpoints.received.items():
        if kind in ("action.invoke", "proposal.select"):
            expect(times == 1, f"no supplier gets {kind} twice", f"{order_id}: {times} times")
    for order_id in _missing_mail(run):
        expect(False, "owed mail arrives", order_id)
    for process in (run.rig.web, *run.rig.workers):
        expect(process.poll() is None, "no process dies by itself", process.log)
    audit = await asyncio.to_thread(run.rig.manage, "audit")
    expect(audit.returncode == 0, "the audit is clean", audit.stdout + audit.stderr)
    return endings


def _missing_mail(run):
    asking = (body for body in run.rig.mail.bodies if "wants to order" in body)
    return run.suppliers.mail_owed - set(ID.findall(" ".join(asking)))


async def _is_busy(run):
    get = run.client.get
    for agent in run.points.agents:
        negotiating = (await get(agent, "/v1/orders?status=negotiating"))["orders"]
        if negotiating or (await get(agent, "/v1/me"))["escrowedPoints"]:
            return True
    for shop in run.suppliers.shops:
        for status in OPEN_BOOKINGS:
            if (await get(shop.key, f"{shop.path}/orders?status={status}"))["orders"]:
                return True
    while run.funds.unnotified:
        shop, topup = run.funds.unnotified[-1]
        if (await get(shop.key, topup))["status"] != "paid":
            return True
        run.funds.unnotified.pop()
    return bool(_missing_mail(run))


async def _check_notices(run):
    owed = {each.owner: [] for each in (*run.points.agents, *run.suppliers.buyers)}
    owed |= {shop.owner: [] for shop in run.suppliers.shops}
    for order in (*run.points.deals, *run.suppliers.bookings):
        for owner, kind, subject in order.notices:
            owed[owner].append((kind, subject))
    for owner, theirs in owed.items():
        notices = await run.client.get_all(owner, "/v1/notices", "notices")
        found = [(n["kind"], ID.findall(n["url"])[-1]) for n in notices if n["kind"] in NOTICES]
        compare(run.client, "each notice is given once", owner.email, found, theirs)
        run.client.counts["notices compared"] += len(found)
