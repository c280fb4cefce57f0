"""Online top-ups, and the channels that take them."""

from uuid import UUID

from relay_billing.models import Pricing, Supplier, TopUp
from relay_billing.payments import channels
from relay_billing.payments.errors import TopUpNotFound


def open_channels() -> list[str]:
    """The channels that a top-up can be started on now."""
    with_keys = channels.with_keys()
    return with_keys if with_keys and Pricing.current().online_topup else []


def get_topup(supplier: Supplier, topup_id: UUID) -> TopUp:
    topup = TopUp.objects.filter(id=topup_id, supplier=supplier).first()
    if topup is None:
        raise TopUpNotFound
    return topup
