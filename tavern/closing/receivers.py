from typing import Any

from django.dispatch import receiver

from tavern.accounts.models import Owner
from tavern.accounts.signals import address_changed
from tavern.closing.models import FormerAddress


@receiver(address_changed)
def remember_the_old_address(owner: Owner, old_email: str, **_signal: Any) -> None:
    FormerAddress.objects.get_or_create(owner=owner, email=old_email)
