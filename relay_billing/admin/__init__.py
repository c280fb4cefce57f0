from relay_billing.admin import disputes, manifests, orders, pricing, suppliers, topups

__all__ = ["disputes", "manifests", "orders", "pricing", "suppliers", "topups"]
