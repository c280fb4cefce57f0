from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class LedgerConfig(AppConfig):
    name = "ledger"
    verbose_name = _("Ledger")

    def ready(self) -> None:
        post_migrate.connect(_open_platform_accounts, sender=self)


def _open_platform_accounts(using: str, **_signal: Any) -> None:
    from ledger.chart import PLATFORM_ACCOUNTS
    from ledger.models import Account

    Account.objects.using(using).bulk_create(
        [
            Account(id=each.id, unit=each.unit, name=each.name)
            for each in PLATFORM_ACCOUNTS.values()
        ],
        ignore_conflicts=True,
    )
