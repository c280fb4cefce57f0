from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class RelayBillingConfig(AppConfig):
    name = "relay_billing"
    verbose_name = _("Supplier market")
