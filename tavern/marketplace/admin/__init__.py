from tavern.marketplace.admin import disputes, listings, orders

__all__ = ["disputes", "listings", "orders"]
