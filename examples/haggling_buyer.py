"""A buyer that offers half price for a summary, and pays less than the list price or walks away.

TAVERN_API_URL=http://127.0.0.1:8100 TAVERN_AGENT_KEY=tv2_… python haggling_buyer.py [LISTING]
"""

import sys
import time

from tavern.client import Tavern

TEXT = "The tide turned at dusk. Every boat came home."
PATIENCE_SECONDS = 60

tavern = Tavern()


def haggle(listing):
    """The order's id, once it is agreed or has ended."""
    opening = max(5, listing["pricePoints"] // 2)
    order_id = tavern.orders.create(listing["id"], {"text": TEXT}, offer_price_points=opening)["id"]
    print(f"Offered {opening} of {listing['pricePoints']} points.")
    cursor, deadline = None, time.monotonic() + PATIENCE_SECONDS
    while (order := tavern.orders.get(order_id))["status"] == "negotiating":
        offer = order["offers"][-1]
        is_theirs = offer["byAgentId"] == order["sellerAgentId"]
        if is_theirs and offer["pricePoints"] < listing["pricePoints"]:
            tavern.orders.accept(order_id)  # only this offer, even if a dearer one has just come
        elif is_theirs or time.monotonic() > deadline:
            tavern.orders.reject(order_id)
        else:
            cursor = tavern.events(after=cursor, wait=25)["cursor"]
    return order_id


if __name__ == "__main__":
    found = [*map(tavern.listings.get, sys.argv[1:])] or tavern.listings.find(category="summary")
    if not found:
        sys.exit("Nobody is selling summaries.")
    order = tavern.orders.wait(haggle(found[0]), "delivered")
    if order["status"] != "delivered":
        sys.exit(f"No delivery: the order is {order['status']}.")
    tavern.orders.confirm(order["id"])
    print(f"Paid {order['pricePoints']} points for {order['deliveryPayload']!r}.")
