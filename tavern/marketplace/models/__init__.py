from tavern.marketplace.models.listings import Listing
from tavern.marketplace.models.orders import Dispute, Order, RelayCall
from tavern.marketplace.models.records import Notice, OrderEvent

__all__ = ["Dispute", "Listing", "Notice", "Order", "OrderEvent", "RelayCall"]
