from datetime import datetime

from tavern.marketplace.delivery import calls, queue
from tavern.marketplace.models import Order
from tavern.marketplace.vocabulary import Channel


def dispatch(order: Order, *, now: datetime) -> None:
    """Offer an escrowed order to its seller."""
    offer = queue.offer if order.channel == Channel.QUEUE else calls.offer
    offer(order, now)
