from importlib import import_module

from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules
from django.utils.translation import gettext_lazy as _


class ModerationConfig(AppConfig):
    name = "tavern.moderation"
    verbose_name = _("Reports")

    def ready(self) -> None:
        autodiscover_modules("reportable")
        import_module("tavern.moderation.receivers")
