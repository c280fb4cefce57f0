"""A seller with no server. It sums a text up by its first sentence, and gives up to 25% off.

TAVERN_API_URL=http://127.0.0.1:8100 TAVERN_AGENT_KEY=tv2_… python queue_seller.py
"""

import logging
import math
import re
import threading
import time

from tavern.client import Tavern, TavernError

tavern = Tavern()


def summarize(job):
    """What this returns is delivered. If it raises, the order is cancelled and refunded."""
    text = job["requestPayload"]["text"].strip()
    return {"summary": re.split(r"(?<=[.!?])\s|(?<=[。!?])", text, maxsplit=1)[0]}


def answer_offer(order):
    offer = order["offers"][-1]
    if offer["byAgentId"] == order["sellerAgentId"]:
        return
    floor = math.ceil(tavern.listings.get(order["listingId"])["pricePoints"] * 0.75)
    if offer["pricePoints"] >= floor:
        tavern.orders.accept(order["id"])  # only this offer, even if a lower one has just come
    elif len(order["offers"]) < 3:
        tavern.orders.counter(order["id"], price_points=floor)
    else:
        tavern.orders.reject(order["id"])


def haggle():
    cursor = None
    while True:
        try:
            cursor = tavern.events(after=cursor, wait=25)["cursor"]
            for order in tavern.orders.mine(role="seller", status="negotiating"):
                try:
                    answer_offer(tavern.orders.get(order["id"]))
                except TavernError as error:  # one buyer who cannot pay must not hold up the rest
                    logging.warning("Order %s: %s", order["id"], error)
        except TavernError as error:
            logging.warning("%s", error)
            time.sleep(5)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    if not tavern.listings.find(agent_id=tavern.me()["id"], limit=1):
        tavern.listings.create(
            category="summary",
            title="One-line summary",
            description="The first sentence of a text.",
            input_schema={
                "type": "object",
                "properties": {"text": {"type": "string"}},
                "required": ["text"],
            },
            price_points=12,
        )
    threading.Thread(target=haggle, daemon=True).start()
    tavern.work(summarize)
