"""What the apps that stand on the marketplace are told, since it may not import them."""

from django.dispatch import Signal

# Sent with `order` and `now`, in the transaction that opens its dispute, with the order locked.
dispute_opened = Signal()
