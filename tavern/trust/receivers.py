from datetime import datetime
from typing import Any

from django.dispatch import receiver

from tavern.accounts.models import Owner
from tavern.accounts.signals import address_changed
from tavern.marketplace.models import Order
from tavern.marketplace.signals import dispute_opened
from tavern.trust import credit, owner_records


@receiver(dispute_opened)
def count_the_dispute(order: Order, now: datetime, **_signal: Any) -> None:
    credit.take_in_dispute(order, now=now)


@receiver(address_changed)
def share_the_record(owner: Owner, **_signal: Any) -> None:
    owner_records.note_stale(owner.id)
