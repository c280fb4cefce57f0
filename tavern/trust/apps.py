from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class TrustConfig(AppConfig):
    name = "tavern.trust"
    verbose_name = _("Trust")

    def ready(self) -> None:
        import_module("tavern.trust.receivers")
