from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _

from tavern.accounts.signals import account_reclaimed, address_changed, agents_stopped


class RelayBillingConfig(AppConfig):
    name = "relay_billing"
    verbose_name = _("Supplier market")

    def ready(self) -> None:
        from relay_billing.actions.grants import cancel_unconfirmed
        from relay_billing.actions.members import follow_address, shut_others_out

        agents_stopped.connect(cancel_unconfirmed)
        address_changed.connect(follow_address)
        account_reclaimed.connect(shut_others_out)
